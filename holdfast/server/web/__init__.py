"""The web server. Connections, bodies and waits live on one event loop, and Django's work on a few threads."""
