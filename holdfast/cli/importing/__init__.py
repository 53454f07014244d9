"""The terminal's side of an import: progress, the connection to the server, and `--sync`."""
