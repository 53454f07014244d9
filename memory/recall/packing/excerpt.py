"""The sentences of a long passage that bear on a query."""

from collections import Counter
from collections.abc import Sequence

from memory.index.terms import QueryWord, terms
from memory.predicates.passages import Span, sentence_spans

GAP_CHARS = 3


def relevant_spans(
    text: str, words: Sequence[QueryWord], room: int, *, may_cut: bool, focus: Span = (0, 0)
) -> tuple[Span, ...]:
    """Up to `room` characters: the sentences that match, in words or as the `focus`, and the one after each.

    A cut sentence can say the opposite of the whole one, so that happens only with `may_cut`.
    """
    spans = sentence_spans(text)
    if not spans:
        return ()
    worth = _worth(text, spans, words)
    if focus[1]:
        weight = max(*worth, 1.0)
        worth = [
            each + weight * (focus[0] <= start < focus[1])
            for each, (start, _) in zip(worth, spans, strict=True)
        ]
    best_first = sorted(range(len(spans)), key=lambda index: (-worth[index], index))
    start, end = spans[best_first[0]]
    if end - start > room:
        return _part_of_sentence(text, (start, end), words, room) if may_cut else ()
    chosen: list[int] = []
    for index in best_first:
        cost = spans[index][1] - spans[index][0] + (GAP_CHARS if chosen else 0)
        if cost <= room and (worth[index] > 0 or (not any(worth) and len(chosen) == index)):
            chosen.append(index)
            room -= cost
    return _joined(spans, sorted(chosen))


def _worth(text: str, spans: list[Span], words: Sequence[QueryWord]) -> list[float]:
    """A word counts for less the more sentences hold it. An answer often follows the matching one."""
    held = []
    for start, end in spans:
        present = set(terms(text[start:end]))
        held.append([word for word in words if present.intersection(word.spellings)])
    spread = Counter(word for found in held for word in found)
    own = [sum((1 + word.identifier) / spread[word] for word in found) for found in held]
    return [score + 0.3 * before for score, before in zip(own, [0.0, *own], strict=False)]


def _joined(spans: list[Span], chosen: list[int]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for index in chosen:
        start, end = spans[index]
        if index - 1 in chosen:
            start = joined.pop()[0]
        joined.append((start, end))
    return tuple(joined)


def _part_of_sentence(text: str, sentence: Span, words: Sequence[QueryWord], room: int) -> tuple[Span, ...]:
    first, last = sentence
    lower = text[first:last].lower()
    hits = [at for word in words if (at := lower.find(word.text.lower())) >= 0]
    centre = max(hits, key=lambda at: sum(abs(at - other) < room // 2 for other in hits), default=0)
    start = max(first, min(first + centre - room // 3, last - room))
    end = start + room
    if start > first and (blank := text.find(" ", start, start + room // 4)) >= 0:
        start = blank + 1
    if end < last and (blank := text.rfind(" ", end - room // 4, end)) > start:
        end = blank
    return ((start, end),)
