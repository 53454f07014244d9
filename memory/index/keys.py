"""Which vectors lead to a memory: its own, and the extra keys that pay for their embedding time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from memory.predicates.limits import QUESTIONS_PER_MEMORY

# In place of a main text: the main vector is the mean of the memory's other vectors.
MEAN_OF_THE_REST = ""

CONTEXT_CHARS = 200
SHORT_CHARS = 400
WINDOW_CHARS = 280
MOST_WINDOWS = 24
SHORTEST_SENTENCE = 25
MOST_SENTENCES = 4

_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z][a-z]* [a-z])|(?<=[。！？])|\n+")


@dataclass(frozen=True)
class Passage:
    text: str
    kind: str
    role: str = ""
    speaker: str = ""
    # What was said just before.
    context: str = ""
    questions: Sequence[str] = ()


class KeyKind(IntEnum):
    MAIN = 0
    CONTEXT = 1
    SENTENCE = 2
    QUESTION = 3


def keys(passage: Passage) -> list[tuple[KeyKind, str]]:
    return key_texts(
        passage.text,
        kind=passage.kind,
        role=passage.role,
        speaker=passage.speaker,
        context=passage.context,
        questions=passage.questions,
    )


def key_texts(
    text: str,
    *,
    kind: str,
    role: str = "",
    speaker: str = "",
    context: str = "",
    questions: Sequence[str] = (),
) -> list[tuple[KeyKind, str]]:
    """The texts to embed for one memory, the main one first. `context` is the passage said just before."""
    label = f"{speaker}: " if kind == "quote" and speaker and speaker != role else ""
    keys = [(KeyKind.MAIN, label + text)]
    if len(text) <= SHORT_CHARS:
        if kind == "quote" and context:
            keys.append((KeyKind.CONTEXT, f"{context[-CONTEXT_CHARS:]} {label}{text}"))
        keys += [(KeyKind.SENTENCE, label + sentence) for sentence in _key_sentences(text)]
    elif len(windows := _windows(text)) > 1:
        # One vector blurs a long passage. Long replies are most of a chat, so theirs is not embedded twice.
        if kind == "quote" and role == "assistant":
            keys = [(KeyKind.MAIN, MEAN_OF_THE_REST)]
        keys += [(KeyKind.SENTENCE, label + window) for window in windows]
    keys += [(KeyKind.QUESTION, question) for question in questions[:QUESTIONS_PER_MEMORY]]
    return keys


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence or line."""
    spans, start = [], 0
    for gap in _SENTENCE_END.finditer(text):
        if text[start : gap.start()].strip():
            spans.append((start, gap.start()))
        start = gap.end()
    if text[start:].strip():
        spans.append((start, len(text)))
    return spans


def _key_sentences(text: str) -> list[str]:
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    if len(sentences) < 2:
        return []
    long_enough = [sentence for sentence in sentences if len(sentence) >= SHORTEST_SENTENCE]
    return sorted(long_enough, key=len, reverse=True)[:MOST_SENTENCES]


def _windows(text: str) -> list[str]:
    """Runs of whole sentences, of about equal length."""
    count = min(max(round(len(text) / WINDOW_CHARS), 2), MOST_WINDOWS)
    ends = [end for _, end in sentence_spans(text)] or [len(text)]
    cuts = {min(ends, key=lambda end: abs(end - len(text) * part / count)) for part in range(1, count)}
    edges = sorted({0, *cuts, ends[-1]})
    return [text[start:end].strip() for start, end in pairwise(edges)]
