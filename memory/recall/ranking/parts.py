"""What is searched for: a prompt as it is, the parts of a long one, or a follow-up with its subject."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memory.index.terms import query_words
from memory.index.view import View
from memory.predicates.admission import own_words
from memory.predicates.limits import QUERY_LENGTH, QUERY_READ_LENGTH
from memory.predicates.passages import Span, sentence_spans

# Up to here a prompt is one thought. Up to twice as much it is searched both whole and by its request.
SHORT_PROMPT = 320
MOST_PIECES = 200
LONGEST_PIECE = 400
FEWEST_WORDS = 3
# What is not the likeliest request of its prompt counts for this much.
SECOND_REQUEST, PASTED = 0.8, 0.5
SUBJECT_CHARS = 200

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+[.,;:!?'’]?[a-z]{0,2}(?!\S)|[\u3040-\u9fff]")
_VALUES = re.compile(r"\S*\d\S*")


class Part(NamedTuple):
    text: str
    weight: float = 1.0
    # The prompt itself, where `text` has its subject before it.
    follow_up: str = ""


def shortened(prompt: str) -> str:
    """What a receipt keeps of a very long prompt: its start, its end, and what reads as a request in between."""
    if len(prompt) <= QUERY_LENGTH:
        return prompt
    edge = QUERY_LENGTH // 4
    middle = prompt[edge:-edge][:QUERY_READ_LENGTH]
    room, kept = QUERY_LENGTH - 2 * edge - 2, []
    for _, (start, end) in sorted(_requests(middle), key=lambda piece: -piece[0]):
        if end - start + 2 < room:
            kept.append((start, end))
            room -= end - start + 2
    return "\n".join(
        [prompt[:edge], "\n\n".join(middle[start:end] for start, end in sorted(kept)), prompt[-edge:]]
    )


def parts_of(prompt: str, views: Sequence[View]) -> list[Part]:
    """At most three, so that pasted material neither drowns the request nor costs more time."""
    if len(prompt) <= SHORT_PROMPT:
        return [Part(prompt)]
    scored = sorted(_requests(prompt), key=lambda piece: -piece[0])[:MOST_PIECES]
    pieces = [(score, span, _known_share(prompt[span[0] : span[1]], views)) for score, span in scored]
    pieces.sort(key=lambda piece: -piece[0] - 2 * piece[2])
    if len(pieces) < 2:
        return [Part(prompt)]
    first, second, *others = pieces
    parts = [Part(_with_its_subject(prompt, first[1]))]
    if len(prompt) <= 2 * SHORT_PROMPT and all(score >= 0 for score, _, _ in pieces):
        return [*parts, Part(prompt)]
    parts.append(Part(_with_its_subject(prompt, second[1]), SECOND_REQUEST if second[0] >= 1 else PASTED))
    # A line of the log may be the very error that was solved before.
    _, (start, end), known = max(others, key=lambda piece: piece[2], default=(0, (0, 0), 0))
    return [*parts, Part(prompt[start:end], PASTED)] if known else parts


def with_subject(prompt: str, earlier: Sequence[tuple[str, str]]) -> str | None:
    """A follow-up after what it refers to. `earlier` are the conversation's last roles and texts, latest first."""
    said = [(role, words) for role, text in earlier if (words := own_words(text)[0]) and words != prompt]
    asked = [text[:SUBJECT_CHARS] for role, text in said if role == "user" and query_words(text)]
    replied = [
        text[:SUBJECT_CHARS]
        for role, text in said
        if role == "assistant" and len(query_words(text)) >= FEWEST_WORDS
    ]
    # The turn before may have been a follow-up too.
    subject = asked[:1] if asked and len(query_words(asked[0])) >= FEWEST_WORDS else asked[:2]
    return " ".join([*reversed(subject), *replied[:1], prompt]) if subject or replied else None


def _requests(text: str) -> list[tuple[float, Span]]:
    """Each sentence or line, with how much it reads as something that a person asks. Logs and code score below 0."""
    spans = [(start, min(end, start + LONGEST_PIECE)) for start, end in sentence_spans(text)]
    fenced = [match.span() for match in _FENCED.finditer(text)]
    shapes = [_VALUES.sub("", text[start:end])[:24] for start, end in spans]
    repeats, scored = Counter(shapes), []
    for number, ((start, end), shape) in enumerate(zip(spans, shapes, strict=True)):
        piece = text[start:end].strip()
        plain = sum(map(len, _PLAIN_WORD.findall(piece))) / max(len(piece) - piece.count(" "), 1)
        is_pasted = plain < 0.5 or repeats[shape] > 2 or any(first <= start < last for first, last in fenced)
        on_its_own = text[max(start - 1, 0) : start] in "\n" and text[end : end + 1] in "\n"
        score = (
            2 * piece.endswith(("?", "？")) + (number in (0, len(spans) - 1)) + on_its_own / 2 - 3 * is_pasted
        )
        scored.append((score, (start, end)))
    return scored


def _known_share(piece: str, views: Sequence[View]) -> float:
    """Of its words, those that some memory holds."""
    words = query_words(piece)
    known = sum(any(len(view.postings(word.spellings[0])[0]) for view in views) for word in words)
    return known / max(len(words), FEWEST_WORDS)


def _with_its_subject(prompt: str, span: Span) -> str:
    """ "Why is that?" needs the sentence before it."""
    start, end = span
    if len(query_words(prompt[start:end])) < FEWEST_WORDS and (before := sentence_spans(prompt[:start])):
        start = max(before[-1][0], start - SUBJECT_CHARS)
    return prompt[start:end].strip()
