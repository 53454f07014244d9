"""From ranked candidates to the block: the most likely evidence per character, within the budget."""

from collections.abc import Sequence
from functools import cached_property

from django.utils import timezone

from memory.index.terms import QueryWord, query_words
from memory.recall import reasons
from memory.recall.packing import block
from memory.recall.packing.excerpt import relevant_spans
from memory.recall.profiles import Profile, require_profile
from memory.recall.results import BlockLine, Candidate, DerivedText, Packed, SearchResult, Span
from memory.receipts.outcomes import Fate, Outcome

SHORTEST_EXCERPT = 60
MOST_EXCERPTS_TRIED = 3
# No single memory takes more of the budget than this while others wait.
LARGEST_SHARE = 0.6
# About what a speaker's name and a share of a heading add to a text.
LINE_COST = 40
STATEMENT_GAP = " · "
_MARKS = {reasons.LATEST: "latest", reasons.OUTDATED: "earlier"}


def pack(profile: Profile, found: SearchResult) -> Packed:
    require_profile(profile)
    waiting = [candidate for candidate in found.candidates if candidate.fate is None]
    if not waiting:
        return Packed("", found.outcome or Outcome.BELOW_FLOOR, found.candidates)

    derived = _derived_within_share(profile, found)
    room = profile.budget - block.WRAPPER_CHARS - sum(len(block.derived_entry(each)) for each in derived)
    builder = BlockBuilder(profile, found.request.query, room)
    if profile.needs_query:
        builder.fill_by_worth(waiting)
    else:
        builder.fill_in_order(waiting)

    candidates = tuple(_with_fate(candidate, builder.lines) for candidate in found.candidates)
    if not builder.lines:
        return Packed("", Outcome.CUT_BY_BUDGET, candidates)
    memories = {each.memory.id: each.memory for each in waiting if each.memory.id in builder.lines}
    oldest_first = sorted(memories.values(), key=lambda memory: (memory.at, memory.place, memory.id))
    lines = tuple(builder.lines[memory.id] for memory in oldest_first)
    derived = _without_repeats(derived, [each.memory.text for each in candidates if each.whole])
    return Packed(block.write(lines, memories, derived), Outcome.PACKED, candidates, lines, derived)


def _with_fate(candidate: Candidate, lines: dict[int, BlockLine]) -> Candidate:
    if candidate.fate is not None:
        return candidate
    line = lines.get(candidate.memory.id)
    fate, spans = (Fate.PACKED, line.spans) if line else (Fate.CUT_BY_BUDGET, ())
    return candidate._replace(fate=fate, spans=spans)


def _derived_within_share(profile: Profile, found: SearchResult) -> tuple[DerivedText, ...]:
    """Derived text has a bounded share, so it can never push the direct hits out."""
    room = int((profile.budget - block.WRAPPER_CHARS) * profile.dossier_share)
    kept = []
    for addition in filter(None, (found.synthesis, *found.dossiers)):
        if (size := len(block.derived_entry(addition))) <= room:
            kept.append(addition)
            room -= size
    return tuple(kept)


def _without_repeats(derived: Sequence[DerivedText], given: Sequence[str]) -> tuple[DerivedText, ...]:
    """A dossier that no model wrote is a list of statements, and identical texts stand once."""
    seen = {" ".join(text.split()) for text in given} if derived else set()
    kept = []
    for addition in derived:
        if news := [part for part in addition.text.split(STATEMENT_GAP) if part not in seen]:
            kept.append(addition._replace(text=STATEMENT_GAP.join(news)))
            seen.update(news)
    return tuple(kept)


class BlockBuilder:
    """The lines chosen so far, and the room that is left."""

    def __init__(self, profile: Profile, query: str, room: int) -> None:
        self.profile = profile
        self.query = query
        self.room = room
        self.lines: dict[int, BlockLine] = {}
        self.days: set[str] = set()
        # By the id of their question. They come with it or not at all: under another they would mislead.
        self.bare_answers: dict[int, Candidate] = {}
        self.zone = timezone.get_default_timezone()

    @cached_property
    def words(self) -> list[QueryWord]:
        return query_words(self.query)

    def fill_in_order(self, waiting: Sequence[Candidate]) -> None:
        for candidate in waiting:
            if not self.add_whole(candidate) and (candidate.memory.pinned or not self.lines):
                self.add_excerpt(candidate, self.profile.snippet, may_cut=True)

    def fill_by_worth(self, waiting: Sequence[Candidate]) -> None:
        self.bare_answers = {each.answers: each for each in waiting if each.answers}
        if self.bare_answers and not (waiting := self._questions_for_answers(waiting)):
            return
        best, *rest = waiting
        largest = max(int(self.profile.budget * LARGEST_SHARE), self.profile.snippet) if rest else self.room
        if len(best.memory.text) > largest or not self.add_whole(best):
            self.add_excerpt(best, largest, may_cut=True)
        # Whatever the ranker thinks of its speaker or wording, the closest match is not left out.
        for closest in (each for each in rest if reasons.CLOSEST in each.grounds):
            if len(closest.memory.text) > self.profile.snippet:
                self.room -= (reserved := min(self.profile.snippet, self.room // 4))
                self._add_wholes(rest, largest)
                self.room += reserved
            if not self.add_whole(closest):
                self.add_excerpt(closest, self.profile.snippet)
        self._add_wholes(rest, largest)
        left_out = [each for each in rest if each.memory.id not in self.lines]
        for candidate in left_out[:MOST_EXCERPTS_TRIED]:
            self.add_excerpt(candidate, self.profile.snippet)

    def _questions_for_answers(self, waiting: Sequence[Candidate]) -> list[Candidate]:
        """Without the bare answers, whose worth goes to their questions."""
        gains = {question: answer.score for question, answer in self.bare_answers.items()}
        joined = (
            each._replace(score=each.score + gains.get(each.memory.id, 0))
            for each in waiting
            if not each.answers
        )
        return sorted(joined, key=lambda each: -each.score)

    def _add_wholes(self, candidates: Sequence[Candidate], largest: int) -> None:
        for candidate in sorted(candidates, key=_worth_per_character, reverse=True):
            # An outdated note must never stand without the one that follows it.
            if reasons.OUTDATED in candidate.grounds and not self._holds_latest():
                continue
            if len(candidate.memory.text) <= largest:
                self.add_whole(candidate)

    def _holds_latest(self) -> bool:
        return any(line.mark == _MARKS[reasons.LATEST] for line in self.lines.values())

    def add_whole(self, candidate: Candidate) -> bool:
        size = len(candidate.memory.text)
        if candidate.memory.id in self.lines:
            return True
        return size < self.room and self._add(candidate, ((0, size),))

    def add_excerpt(self, candidate: Candidate, longest: int, *, may_cut: bool = False) -> None:
        frame = len(block.entry(candidate.memory, ((1, 1),), _mark(candidate))) + len(block.heading("0" * 10))
        room = min(longest, self.room - frame)
        while room >= SHORTEST_EXCERPT:
            spans = relevant_spans(candidate.memory.text, self.words, room, may_cut=may_cut)
            if not spans or self._add(candidate, spans):
                return
            room = room * 4 // 5  # Indenting its lines made the excerpt longer than its text.

    def _add(self, candidate: Candidate, spans: tuple[Span, ...]) -> bool:
        given = [(candidate, spans)]
        answer = self.bare_answers.get(candidate.memory.id)
        if answer and spans[-1][1] == len(candidate.memory.text):
            given.append((answer, ((0, len(answer.memory.text)),)))
        lines, days, cost = [], set(), 0
        for each, shown in given:
            line = BlockLine(
                each.memory.id, each.memory.at.astimezone(self.zone).date().isoformat(), shown, _mark(each)
            )
            cost += len(block.entry(each.memory, shown, line.mark))
            lines.append(line)
            days.add(line.day)
        cost += sum(len(block.heading(day)) for day in days - self.days)
        if cost > self.room:
            return False
        self.room -= cost
        self.days |= days
        self.lines.update((line.memory_id, line) for line in lines)
        return True


def _mark(candidate: Candidate) -> str:
    return next((_MARKS[ground] for ground in candidate.grounds if ground in _MARKS), "")


def _worth_per_character(candidate: Candidate) -> float:
    return candidate.score / (len(candidate.memory.text) + LINE_COST)
