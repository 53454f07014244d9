"""Where a text holds credentials.

`shapes` knows those that show themselves, `labels` the words that announce one, `labelled` the ways from a label to
its value, and `values` whether what stands there is a secret. Every pattern starts at a literal or is bounded, so that
time grows in line with the input.
"""
