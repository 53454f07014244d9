"""Stored conversations put to use again: rehydrating one, and continuing it."""
