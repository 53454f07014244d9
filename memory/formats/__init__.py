"""Readers for other tools' files. They know nothing of the store and import no Django or NumPy."""
