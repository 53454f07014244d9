"""How much labelled evidence stands in the packed block, and the fit of the ranker's weights."""
