"""Cutting a message into passages, and a passage into sentences."""

import math
import re

from memory.predicates.limits import PASSAGE_LENGTH

# From the most natural place to cut to the least.
_BOUNDARIES = tuple(
    re.compile(pattern)
    for pattern in (
        r"\n[ \t]*\n",
        r"(?<!:)\n",
        r"(?<!\d)[.!?…][\"'”’)]?\s|[。！？]",
        r"[;,:]\s|[、，；]",
        r"\s",
    )
)

_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z][a-z]* [a-z])|(?<=[。！？])|\n+")

Span = tuple[int, int]


def cut(text: str) -> list[str]:
    """Passages of at most PASSAGE_LENGTH characters that together hold every word, in order."""
    passages, start = [], 0
    text = text.strip()
    while len(text) - start > PASSAGE_LENGTH:
        left = len(text) - start
        # Aim at equal parts, so that the last is not a scrap with no context.
        aim = left // math.ceil(left / PASSAGE_LENGTH)
        end = start + _boundary(text[start : start + PASSAGE_LENGTH], aim)
        passages.append(text[start:end].strip())
        start = end
    return [passage for passage in (*passages, text[start:].strip()) if passage]


def _boundary(window: str, aim: int) -> int:
    for pattern in _BOUNDARIES:
        if ends := [match.end() for match in pattern.finditer(window, PASSAGE_LENGTH // 4)]:
            return min(ends, key=lambda end: abs(end - aim))
    return len(window)


def sentence_spans(text: str) -> list[Span]:
    """Start and end of each sentence or line."""
    spans, start = [], 0
    for gap in _SENTENCE_END.finditer(text):
        if text[start : gap.start()].strip():
            spans.append((start, gap.start()))
        start = gap.end()
    if text[start:].strip():
        spans.append((start, len(text)))
    return spans
