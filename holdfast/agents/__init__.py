"""What agents run: hooks, the MCP server and their set-up. All of it talks HTTP and imports no Django."""
