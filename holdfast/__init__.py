"""Settings, URLs, the command line, hooks and the MCP server."""

__version__ = "0.1.0"
