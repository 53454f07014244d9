"""Breaks each guard in turn, in a copy of the checkout, and demands a red test for each."""
