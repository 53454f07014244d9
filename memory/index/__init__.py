"""The index: models, vectors, and the view of a space that recall searches. All of it is derived."""
