"""How well requests to forget are told from their look-alikes, and their subjects found."""
