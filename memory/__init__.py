"""The Django app that owns all data and every rule."""

__version__ = "0.2.0"
