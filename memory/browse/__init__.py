"""Read-only queries behind the console's lists and pages. Each takes a grant, or what one has found."""
