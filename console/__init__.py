"""Pages and the HTTP API: parse, call memory, render."""
