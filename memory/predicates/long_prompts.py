"""How much of a very long prompt is read at all."""

import re

from memory.predicates.limits import QUERY_END_READ_LENGTH, QUERY_LENGTH, QUERY_READ_LENGTH

_START_LENGTH = QUERY_READ_LENGTH + QUERY_LENGTH
_OPENINGS = ("<private", "private key")
_PIECE = 2**18
_FIRST_WORD = re.compile(r"\S{0,1000}")


def readable_part(prompt: str) -> str:
    """Its start and its end. Both are cut between words, so that no secret is halved and then overlooked."""
    end_from = len(prompt) - QUERY_END_READ_LENGTH
    if end_from <= _START_LENGTH:
        return prompt
    start = _FIRST_WORD.sub("", prompt[:_START_LENGTH][::-1], 1)[::-1]
    for at in range(len(start), end_from, _PIECE):
        unread = prompt[at : min(at + _PIECE, end_from) + max(map(len, _OPENINGS))].lower()
        if any(opening in unread for opening in _OPENINGS):
            return start  # The end may lie within a private span or a key.
    return f"{start}\n{_FIRST_WORD.sub('', prompt[end_from:], 1)}"
