"""Episodes as candidates: each offers the lines that were chosen of it, but for those that the conversation holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memory.episodes.lines import WORK, Label, Line, lines_of
from memory.index.columns import Ints
from memory.index.rows import label
from memory.predicates.passages import Span
from memory.recall.loading import load_memories
from memory.recall.request import RecallRequest
from memory.recall.results import Candidate, LoadedMemory
from memory.recall.scope import Scope
from memory.receipts import context
from memory.receipts.outcomes import Fate

# How much of each line is given, by its label.
Detail = Mapping[Label, int]
_ALL = 1_000
WHOLE: Detail = dict.fromkeys(Label, _ALL)
IN_FULL: Detail = {each: _ALL for each in Label if each is not Label.WORKED}
IN_SHORT: Detail = {
    Label.ASKED: 200,
    Label.ENDED: 260,
    Label.STOPPED: 120,
    Label.CHANGED: 200,
    Label.COMMIT: 100,
}
BRIEF: Detail = {Label.ASKED: 130, Label.ENDED: 150, Label.CHANGED: 140}
HEADLINE: Detail = {Label.ASKED: 130, Label.CHANGED: 140}


@dataclass(frozen=True)
class Episode:
    memory: LoadedMemory
    conversation: int
    was_given: bool

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.memory.text)

    def spans(self, detail: Detail) -> list[Span]:
        return [self._cut(line.span, detail[line.label]) for line in self.lines if line.label in detail]

    def _cut(self, span: Span, longest: int) -> Span:
        start, end = span
        return (
            span if end - start <= longest else (start, self.memory.text.rfind(" ", start, start + longest))
        )


@dataclass(frozen=True)
class Offer:
    episode: Episode
    spans: Sequence[Span]
    score: float
    grounds: tuple[str, ...]


def detail_within(room: int) -> Detail:
    """The more episodes share a block, the less each says."""
    return IN_FULL if room >= 1_400 else IN_SHORT if room >= 620 else BRIEF if room >= 380 else HEADLINE


def of_work(scope: Scope) -> Ints:
    """The rows of those that changed files or ran commands, latest first, without the asking conversation's own."""
    rows = others(scope)
    return np.compress(scope.view.category[rows] == label(WORK), rows)


def others(scope: Scope) -> Ints:
    return np.compress(scope.view.conversation[scope.episodes] != scope.conversation, scope.episodes)


def loaded(scope: Scope, rows: Ints) -> list[Episode]:
    view = scope.view
    memories = load_memories(view.id[rows].tolist())
    return [
        Episode(memories[key], int(view.conversation[row]), bool(scope.held[row]))
        for row in rows.tolist()
        if (key := int(view.id[row])) in memories
    ]


def candidates_of(offers: Iterable[Offer], request: RecallRequest) -> list[Candidate]:
    by_id: dict[int, list[Offer]] = {}
    for offer in offers:
        by_id.setdefault(offer.episode.memory.id, []).append(offer)
    given = [key for key, (offer, *_) in by_id.items() if offer.episode.was_given]
    held = context.spans_given(request.space, request.conversation, given)
    candidates = []
    for key, same in by_id.items():
        # Of two cuts of one line, the longer.
        wanted = dict(sorted(span for offer in same for span in offer.spans))
        shown = dict(sorted(held.get(key, ())))
        news = tuple((start, end) for start, end in wanted.items() if shown.get(start, 0) < end)
        if wanted:
            grounds = tuple(dict.fromkeys(ground for offer in same for ground in offer.grounds))
            score, fate = max(offer.score for offer in same), None if news else Fate.ALREADY_GIVEN
            candidates.append(Candidate(same[0].episode.memory, score, grounds, fate, offered=news))
    return candidates
