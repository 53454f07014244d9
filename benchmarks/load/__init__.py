"""Mixed use of a real server at 57,000 memories."""
