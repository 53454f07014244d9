"""The command line, what agents run, and the server's start-up."""

from memory import __version__

__all__ = ["__version__"]
