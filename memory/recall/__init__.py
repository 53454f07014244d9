"""The one seam for reading: `search(profile, ask)`, then `pack(profile, found)`, and the receipt of both."""
