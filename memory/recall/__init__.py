"""The one seam for reading: `search(profile, request)`, then `pack(profile, found)`. `turn.recall` adds the receipt."""
