"""Read-only queries behind the console's lists and pages."""
