"""Memory in and out: imports, exports, the Markdown mirror with its drop box, and backups."""
