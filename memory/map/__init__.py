"""The map of a space: where each memory lies and what its regions are called. All of it is derived."""
