"""From a prompt to scored candidates, with no SQL. `examine` runs steps 1 to 3, and `rank` the rest:

1. `parts` decides what to search for, and `query` and `dates` read each part.
2. `keywords` and the index's vectors give each space's `shortlist`.
3. `matches` and `meaning` measure it, and `features` turns the measures into the ranker's inputs.
4. `model` scores them, `chance` says how likely each is to be needed, and `superseding` puts the latest note first.

`unasked` adds what is given without a query. `rerank` is an optional second opinion, once the texts are loaded.
"""
