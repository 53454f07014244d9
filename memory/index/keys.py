"""Which vectors lead to a memory: its own, and the extra keys that pay for their embedding time."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from memory.predicates.limits import QUESTIONS_PER_MEMORY
from memory.predicates.passages import Span, sentence_spans
from memory.predicates.standing import Standing

# In place of a main text: the main vector is the mean of the memory's other vectors.
MEAN_OF_THE_REST = ""

CONTEXT_CHARS = 200
SHORT_CHARS = 400
WINDOW_CHARS = 280
MOST_WINDOWS = 24
SHORTEST_SENTENCE = 25
MOST_SENTENCES = 4


@dataclass(frozen=True)
class Passage:
    text: str
    kind: str
    role: str = ""
    speaker: str = ""
    # What was said just before.
    context: str = ""
    questions: Sequence[str] = ()
    # For a quote, all of its message.
    message: str | None = None
    standing: str = Standing.UNJUDGED
    standing_spans: Sequence[Span] = ()

    @property
    def label(self) -> str:
        return f"{self.speaker}: " if self.kind == "quote" and self.speaker not in ("", self.role) else ""


class KeyKind(IntEnum):
    MAIN = 0
    CONTEXT = 1
    SENTENCE = 2
    QUESTION = 3
    STANDING = 4


def keys(passage: Passage) -> list[tuple[KeyKind, str]]:
    """The texts to embed for one memory, the main one first."""
    if passage.kind == "episode":  # It is found by time and by its words. Its start places it on the map.
        return [(KeyKind.MAIN, passage.text[:SHORT_CHARS])]
    text, label, parts = passage.text, passage.label, part_keys(passage.text, passage.standing_spans)
    found = [(KeyKind.MAIN, label + text)]
    if len(text) <= SHORT_CHARS and passage.kind == "quote" and passage.context:
        found.append((KeyKind.CONTEXT, f"{passage.context[-CONTEXT_CHARS:]} {label}{text}"))
    # Long replies are most of a chat, so theirs is not embedded twice.
    elif len(text) > SHORT_CHARS and parts and (passage.kind, passage.role) == ("quote", "assistant"):
        found = [(KeyKind.MAIN, MEAN_OF_THE_REST)]
    found += [(kind, label + text[start:end].strip()) for kind, (start, end) in parts]
    return found + [(KeyKind.QUESTION, question) for question in passage.questions[:QUESTIONS_PER_MEMORY]]


def part_keys(text: str, standing_spans: Sequence[Span]) -> list[tuple[KeyKind, Span]]:
    """One vector blurs a text that says several things, so its parts have their own."""
    sentences = sentence_spans(text)
    if len(sentences) < 2:
        return []
    if len(text) <= SHORT_CHARS:
        long_enough = [span for span in sentences if span[1] - span[0] >= SHORTEST_SENTENCE]
        parts = sorted(long_enough, key=lambda span: span[0] - span[1])[:MOST_SENTENCES]
    else:
        parts = _windows(len(text), [end for _, end in sentences])
    standing = [(start, end) for start, end in standing_spans]
    return [(KeyKind.SENTENCE, span) for span in parts if span not in standing] + [
        (KeyKind.STANDING, span) for span in standing
    ]


def _windows(length: int, ends: list[int]) -> list[Span]:
    """Runs of whole sentences, of about equal length."""
    count = min(max(round(length / WINDOW_CHARS), 2), MOST_WINDOWS)
    cuts = {min(ends, key=lambda end: abs(end - length * part / count)) for part in range(1, count)}
    windows = list(pairwise(sorted({0, *cuts, ends[-1]})))
    return windows if len(windows) > 1 else []
