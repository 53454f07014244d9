"""A model-written sample: the memory of a small team's agents, with a week of turns and a watch."""

SPACE = "sample"
