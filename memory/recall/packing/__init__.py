"""From candidates to the block: `pack` chooses, `excerpt` shortens what does not fit whole, `block` writes."""
