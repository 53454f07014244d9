"""Which lines of which episodes a turn gets. They are found by time, file or command, and not by the ranker.

`intent.py` reads the prompt, `finding.py` and `commands.py` choose, and `offers.py` makes candidates of the lines.
"""
