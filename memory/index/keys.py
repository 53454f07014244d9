"""Which vectors lead to a memory: its own, and the extra keys that pay for their embedding time."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memory.index.vectors import Passage

VERSION = 1

CONTEXT_CHARS = 200
SHORT_REPLY_CHARS = 400
SHORTEST_SENTENCE = 25
MOST_SENTENCES = 4
MOST_QUESTIONS = 4

_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z][a-z]* [a-z])|(?<=[。！？])|\n+")


class KeyKind(IntEnum):
    MAIN = 0
    CONTEXT = 1
    SENTENCE = 2
    QUESTION = 3


def keys(passage: "Passage") -> list[tuple[KeyKind, str]]:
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
    if kind == "quote" and context and len(text) <= SHORT_REPLY_CHARS:
        keys.append((KeyKind.CONTEXT, f"{context[-CONTEXT_CHARS:]} {label}{text}"))
    # Long replies are most of a chat's text: keys for their sentences would double the time of a flush.
    if role != "assistant" or len(text) <= SHORT_REPLY_CHARS:
        keys += [(KeyKind.SENTENCE, label + sentence) for sentence in _key_sentences(text)]
    keys += [(KeyKind.QUESTION, question) for question in questions[:MOST_QUESTIONS]]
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
