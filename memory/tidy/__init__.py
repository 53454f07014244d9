"""Mending a space: what deserves a look, changes in bulk with their undo, renaming and merging."""
