"""From a query to scored candidates, with no SQL. `rank.py` runs these steps in order:

1. `query` and `dates` read the query.
2. `keywords` and the index's vectors give each space's `shortlist`.
3. `matches` and `meaning` measure it, and `features` turns the measures into the ranker's inputs.
4. `model` scores them, and `superseding` puts the latest of several notes first.

`rerank` is an optional second opinion, once the texts are loaded.
"""
