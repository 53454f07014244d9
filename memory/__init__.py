"""The Django app that owns all data and every rule."""
