"""The pages of the console: each parses a request, calls `memory` and renders a template."""
