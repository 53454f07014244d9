"""The lines of a block that is being filled, and the room that is left."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from django.utils import timezone

from memory.index.keys import part_keys
from memory.index.terms import QueryWord, query_words
from memory.predicates.passages import Span
from memory.predicates.standing import FOLLOWED
from memory.recall import reasons
from memory.recall.packing import block
from memory.recall.packing.excerpt import relevant_spans
from memory.recall.results import BlockLine, Candidate

SHORTEST_EXCERPT = 60
MARKS = {reasons.LATEST: "latest", reasons.OUTDATED: "earlier"}
# What the standing sentences leave of a text if they are all of it but for an "Oh," or a "Thanks!".
_NEXT_TO_NOTHING = 12

Spans = tuple[Span, ...]


class BlockBuilder:
    def __init__(self, query: str, room: int, bare_answers: Mapping[int, Candidate]) -> None:
        """`bare_answers` go by the id of their question. They come with it or not at all: alone they would mislead."""
        self.room = room
        self.lines: dict[int, BlockLine] = {}
        self.costs: dict[int, int] = {}
        self._query, self._bare_answers = query, bare_answers
        self._headings: set[tuple[bool, str]] = set()
        self._zone = timezone.get_default_timezone()

    @cached_property
    def words(self) -> list[QueryWord]:
        return query_words(self._query)

    def holds(self, candidate: Candidate) -> bool:
        return candidate.memory.id in self.lines

    def focus(self, candidate: Candidate) -> Span:
        """The part of its text that is nearest to the query in meaning. It is empty if none is."""
        parts = part_keys(candidate.memory.text, candidate.memory.standing_spans)
        return parts[candidate.focus][1] if 0 <= candidate.focus < len(parts) else (0, 0)

    def excerpt(self, candidate: Candidate, longest: int, *, may_cut: bool = False) -> Spans:
        text, focus = candidate.memory.text, self.focus(candidate)
        return relevant_spans(text, self.words, longest, may_cut=may_cut, focus=focus)

    def add_whole(self, candidate: Candidate) -> bool:
        size = len(candidate.memory.text)
        return self.holds(candidate) or (size < self.room and self.add(candidate, ((0, size),)))

    def add_lines(self, episode: Candidate) -> None:
        """As many of the lines that it offers as fit, from the first."""
        spans = episode.offered
        while spans and not self.add(episode, spans):
            spans = spans[:-1]

    def add_excerpt(self, candidate: Candidate, longest: int, *, may_cut: bool = False) -> None:
        frame = len(block.entry(candidate.memory, ((1, 1),), _mark(candidate))) + len(block.heading("0" * 10))
        room = min(longest, self.room - frame)
        while room >= SHORTEST_EXCERPT and not self.holds(candidate):
            spans = self.excerpt(candidate, room, may_cut=may_cut)
            if not spans or self.add(candidate, spans):
                return
            room = room * 4 // 5  # A header, or indenting its lines, took more than was left.

    def add(self, candidate: Candidate, spans: Spans) -> bool:
        given = [(candidate, spans)]
        answer = self._bare_answers.get(candidate.memory.id)
        if answer and spans[-1][1] == len(candidate.memory.text):
            given.append((answer, ((0, len(answer.memory.text)),)))
        lines = [self._line(each, shown) for each, shown in given]
        headings = {(line.standing, line.day) for line in lines} - self._headings
        sections = {standing for standing, _ in headings} - {standing for standing, _ in self._headings}
        cost = sum(
            len(block.entry(each.memory, line.spans, line.mark))
            for (each, _), line in zip(given, lines, strict=True)
        )
        cost += sum(len(block.heading(day)) for _, day in headings) + sum(
            len(block.HEADERS[each]) for each in sections
        )
        if cost > self.room:
            return False
        self.room -= cost
        self.costs[candidate.memory.id] = cost
        self._headings |= headings
        self.lines.update((line.memory_id, line) for line in lines)
        return True

    def _line(self, candidate: Candidate, spans: Spans) -> BlockLine:
        day = candidate.memory.at.astimezone(self._zone).date().isoformat()
        return BlockLine(candidate.memory.id, day, spans, _mark(candidate), _is_standing(candidate, spans))


def _is_standing(candidate: Candidate, shown: Sequence[Span]) -> bool:
    """Only if the line shows nothing but standing words."""
    memory = candidate.memory
    if memory.pinned or memory.standing not in FOLLOWED or not memory.standing_spans:
        return memory.pinned or memory.standing in FOLLOWED
    within = sum(
        max(min(end, last) - max(start, first), 0)
        for start, end in shown
        for first, last in memory.standing_spans
    )
    return sum(end - start for start, end in shown) - within <= _NEXT_TO_NOTHING * bool(within)


def _mark(candidate: Candidate) -> str:
    return next((MARKS[ground] for ground in candidate.grounds if ground in MARKS), "")
