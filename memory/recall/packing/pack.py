"""From ranked candidates to the block: the pins, then what is likeliest to be needed for its length."""

from collections.abc import Mapping, Sequence

from memory.predicates.narration import finding_in
from memory.predicates.relevance import LINE_CHARS, PRICE_OF_WHAT_APPLIES, earns_its_characters
from memory.recall import reasons
from memory.recall.packing import block
from memory.recall.packing.builder import MARKS, SHORTEST_EXCERPT, BlockBuilder, Spans
from memory.recall.profiles import Profile, require_profile
from memory.recall.results import BlockLine, Candidate, DerivedText, Packed, SearchResult
from memory.receipts.outcomes import Fate, Outcome

MOST_EXCERPTS_TRIED = 3
# No single memory takes more of the budget than this while others wait.
LARGEST_SHARE = 0.6
# The chance that what a passage says besides its best sentences matters too.
REST_MATTERS = 0.25
STATEMENT_GAP = " · "


def pack(profile: Profile, found: SearchResult) -> Packed:
    require_profile(profile)
    waiting = [candidate for candidate in found.candidates if candidate.fate is None]
    if not waiting:
        return Packed("", found.outcome or Outcome.BELOW_FLOOR, found.candidates)
    derived = _derived_within_share(profile, found)
    room = profile.budget - block.WRAPPER_CHARS - sum(len(block.derived_entry(each)) for each in derived)
    room -= len(block.HEADERS[False]) * bool(derived)
    bare_answers = {each.answers: each for each in waiting if each.answers}
    builder = BlockBuilder(found.searched, room, bare_answers)
    asked_for = _with_answers_worth([each for each in waiting if each.relevant], bare_answers)
    _add_pins(builder, profile, [each for each in waiting if each.memory.pinned])
    not_worth_it: set[int] = set()
    if profile.needs_query:
        not_worth_it = _add_episodes(builder, profile, [each for each in asked_for if each.offered])
    others = [each for each in asked_for if not each.offered]
    if not profile.needs_query:
        _fill_in_order(builder, profile, [each for each in asked_for if not each.memory.pinned])
    elif profile.price:
        not_worth_it |= _add_what_earns_it(builder, profile, others)
    elif rest := [each for each in others if not builder.holds(each)]:
        _fill_by_worth(builder, profile, rest)

    candidates = tuple(_with_fate(each, builder.lines, not_worth_it, profile) for each in found.candidates)
    cause = found.outcome or (
        Outcome.BELOW_FLOOR if len(not_worth_it) == len(asked_for) else Outcome.CUT_BY_BUDGET
    )
    if not builder.lines:
        return Packed("", cause, candidates)
    memories = {each.memory.id: each.memory for each in waiting if builder.holds(each)}
    oldest_first = sorted(memories.values(), key=lambda memory: (memory.at, memory.place, memory.id))
    lines = tuple(
        sorted((builder.lines[memory.id] for memory in oldest_first), key=lambda line: not line.standing)
    )
    derived = _without_repeats(derived, [each.memory.text for each in candidates if each.whole])
    unasked = [
        each.memory.id
        for each in candidates
        if each.packed and (reasons.UNASKED in each.grounds or each.memory.id in not_worth_it)
    ]
    return Packed(
        block.write(lines, memories, derived),
        Outcome.PACKED,
        candidates,
        lines,
        derived,
        pinned_chars=sum(builder.costs.get(memory_id, 0) for memory_id in unasked),
        only_pins=cause if len(unasked) == len(lines) else None,
    )


def _add_pins(builder: BlockBuilder, profile: Profile, pins: Sequence[Candidate]) -> None:
    """The most relevant first, within their share. One that is too long for it is given in part."""
    rest = max(builder.room - int(profile.budget * profile.pinned_share), 0)
    builder.room -= rest
    for pin in pins:
        builder.add_whole(pin)
    for pin in pins:
        if len(pin.memory.text) > profile.budget * profile.pinned_share * LARGEST_SHARE:
            builder.add_excerpt(pin, profile.snippet, may_cut=True)
    builder.room += rest


def _fill_in_order(builder: BlockBuilder, profile: Profile, waiting: Sequence[Candidate]) -> None:
    for candidate in waiting:
        if candidate.offered:
            builder.add_lines(candidate)
        elif spans := _applying_sentences(candidate):
            builder.add(candidate, spans)
        elif _may_stand(builder, candidate) and not builder.add_whole(candidate) and not builder.lines:
            builder.add_excerpt(candidate, profile.snippet, may_cut=True)


def _add_episodes(builder: BlockBuilder, profile: Profile, episodes: Sequence[Candidate]) -> set[int]:
    """Gives the ids of those that are not worth their characters."""
    worth = [
        each for each in episodes if earns_its_characters(each.score, _length(each.offered), profile.price)
    ]
    for episode in worth:
        builder.add_lines(episode)
    return {each.memory.id for each in episodes} - {each.memory.id for each in worth}


def _add_what_earns_it(builder: BlockBuilder, profile: Profile, waiting: Sequence[Candidate]) -> set[int]:
    """Gives the ids of those that are not worth their characters."""
    offers = [(candidate, _worthwhile_part(builder, profile, candidate)) for candidate in waiting]
    # The likeliest first, whatever its length.
    by_worth = sorted(offers[1:], key=lambda offer: -offer[0].score / (_length(offer[1]) + LINE_CHARS))
    for place, (candidate, spans) in enumerate([*offers[:1], *by_worth]):
        if not spans or builder.holds(candidate) or not _may_stand(builder, candidate):
            continue
        if not builder.add(candidate, spans) and (place == 0 or len(candidate.memory.text) > profile.snippet):
            builder.add_excerpt(candidate, profile.snippet, may_cut=place == 0)
    return {candidate.memory.id for candidate, spans in offers if not spans}


def _worthwhile_part(builder: BlockBuilder, profile: Profile, candidate: Candidate) -> Spans:
    """All of it, the sentences that matter, or nothing. A short passage is not cut: that would save little."""
    size, score, price = len(candidate.memory.text), candidate.score, profile.price
    price *= PRICE_OF_WHAT_APPLIES if reasons.APPLIES in candidate.grounds else 1
    spans = _applying_sentences(candidate)
    rest_is_wanted = not spans or earns_its_characters(score * REST_MATTERS, _length(spans), price)
    if not rest_is_wanted and (focus := builder.focus(candidate)) in spans:
        spans = (focus,)
    if not spans and size > profile.snippet and earns_its_characters(score, SHORTEST_EXCERPT, price):
        spans = builder.excerpt(candidate, profile.snippet, may_cut=True)
        rest = size - _length(spans)
        if size <= profile.budget * LARGEST_SHARE and earns_its_characters(score * REST_MATTERS, rest, price):
            spans = ()
    is_step = reasons.STEP in candidate.grounds
    spans = spans or ((is_step and finding_in(candidate.memory.text)) or (0, size),)
    return spans if earns_its_characters(score, _length(spans), price) else ()


def _applying_sentences(candidate: Candidate) -> Spans:
    """A preference is given without the chat around it."""
    memory = candidate.memory
    return memory.standing_spans if reasons.APPLIES in candidate.grounds and memory.kind == "quote" else ()


def _fill_by_worth(builder: BlockBuilder, profile: Profile, waiting: Sequence[Candidate]) -> None:
    best, *rest = waiting
    largest = max(int(profile.budget * LARGEST_SHARE), profile.snippet) if rest else builder.room
    if len(best.memory.text) > largest or not builder.add_whole(best):
        builder.add_excerpt(best, largest, may_cut=True)
    # Whatever the ranker thinks of its speaker or wording, the closest match is not left out.
    for closest in (each for each in rest if reasons.CLOSEST in each.grounds):
        if len(closest.memory.text) > profile.snippet:
            builder.room -= (reserved := min(profile.snippet, builder.room // 4))
            _add_wholes(builder, rest, largest)
            builder.room += reserved
        if not builder.add_whole(closest):
            builder.add_excerpt(closest, profile.snippet)
    _add_wholes(builder, rest, largest)
    for candidate in [each for each in rest if not builder.holds(each)][:MOST_EXCERPTS_TRIED]:
        builder.add_excerpt(candidate, profile.snippet)


def _add_wholes(builder: BlockBuilder, candidates: Sequence[Candidate], largest: int) -> None:
    for candidate in sorted(candidates, key=lambda each: -each.score / (len(each.memory.text) + LINE_CHARS)):
        if len(candidate.memory.text) <= largest and _may_stand(builder, candidate):
            builder.add_whole(candidate)


def _may_stand(builder: BlockBuilder, candidate: Candidate) -> bool:
    """An outdated note must never stand without one that follows it."""
    latest = MARKS[reasons.LATEST]
    return reasons.OUTDATED not in candidate.grounds or any(
        line.mark == latest for line in builder.lines.values()
    )


def _with_answers_worth(
    waiting: Sequence[Candidate], bare_answers: Mapping[int, Candidate]
) -> list[Candidate]:
    """Without the bare answers, whose worth goes to their questions."""
    if not bare_answers:
        return list(waiting)
    gains = {question: answer.score for question, answer in bare_answers.items()}
    joined = (
        each._replace(score=each.score + gains.get(each.memory.id, 0)) for each in waiting if not each.answers
    )
    return sorted(joined, key=lambda each: -each.score)


def _length(spans: Spans) -> int:
    return sum(end - start for start, end in spans)


def _with_fate(
    candidate: Candidate, lines: Mapping[int, BlockLine], not_worth_it: set[int], profile: Profile
) -> Candidate:
    if candidate.fate is not None:
        return candidate
    if line := lines.get(candidate.memory.id):
        return candidate._replace(fate=Fate.PACKED, spans=line.spans)
    is_worthless = not_worth_it.intersection((candidate.memory.id, candidate.answers))
    if candidate.memory.pinned and (
        is_worthless or reasons.UNASKED in candidate.grounds or not profile.needs_query
    ):
        return candidate._replace(fate=Fate.BEYOND_SHARE)
    return candidate._replace(fate=Fate.NOT_WORTH_IT if is_worthless else Fate.CUT_BY_BUDGET)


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
