"""Takes what the format readers yield to a store, in batches. The command and uploads both use it."""
