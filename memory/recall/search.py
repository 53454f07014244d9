"""The first half of the seam: what is relevant to a request, best first. It writes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from django.utils import timezone

from memory.embedding import embedder as embedders
from memory.embedding import reranker
from memory.predicates.long_prompts import readable_part
from memory.predicates.redaction import clean
from memory.recall import topic
from memory.recall.episodes import finding
from memory.recall.episodes.intent import intent_of
from memory.recall.loading import with_memories
from memory.recall.overlap import with_overlaps
from memory.recall.profiles import Profile, require_profile
from memory.recall.ranking import unasked
from memory.recall.ranking.examine import Examined, examine
from memory.recall.ranking.model import SearchMode
from memory.recall.ranking.parts import shortened
from memory.recall.ranking.query import read_query
from memory.recall.ranking.rank import rank
from memory.recall.ranking.rerank import reranked
from memory.recall.request import RecallRequest
from memory.recall.results import OutOfTime, SearchResult, StageTimer
from memory.recall.scope import Scope, cause_of_nothing, scopes_of
from memory.receipts import context
from memory.receipts.outcomes import Fate, Outcome


def search(profile: Profile, request: RecallRequest, *, include: Sequence[int] = ()) -> SearchResult:
    """`include` names memories whose score and fate are wanted even if they are far down."""
    require_profile(profile)
    timer = StageTimer(profile.timeout)
    request = as_recorded(request)
    try:
        found = _search(profile, request, request.now or timezone.now(), timer, include)
    except OutOfTime as stage:
        notice = f"The search passed its {profile.timeout:g} s in the stage “{stage}”."
        found = SearchResult(request, outcome=Outcome.TIMEOUT, notices=(notice,))
    return replace(found, timings=timer.timings)


def as_recorded(request: RecallRequest) -> RecallRequest:
    """The query as it may be searched and stored. It is cleaned first: a cut could halve a secret."""
    return replace(request, query=shortened(clean(readable_part(request.query)).strip()))


def _search(
    profile: Profile, request: RecallRequest, now: datetime, timer: StageTimer, include: Sequence[int]
) -> SearchResult:
    scopes = scopes_of(profile, request, now)
    # Not a lap: once the index has caught up, the slow part is over and the answer is milliseconds away.
    timer.note("index")
    timer.allow_at_least(profile.timeout / 2)
    embedder = scopes[0].view.embedder if scopes else embedders.current()
    found = SearchResult(
        request, embedder=embedder.name if embedder else None, notices=_notices(request, scopes)
    )
    if profile.needs_query:
        pins = unasked.pins_to_give(scopes) if profile.pinned_share else []
        last_said = partial(context.last_said, request.space, request.conversation)
        parts = examine(request.query, now, scopes, profile.limit, timer, last_said, include, pins)
        ranking = rank(parts, profile, include)
        found = replace(found, searched="\n".join(part.query.text for part in parts), need=ranking.need)
        if parts and parts[0].mode is SearchMode.KEYWORDS:
            found = replace(found, embedder=None)
    else:
        parts, pins, ranking = [], [], unasked.rank_opening(scopes, profile.limit)
    timer.note("rank")
    ranked = ranking.candidates
    if profile.widen and ranked:
        ranked = topic.widened(profile, request.query, scopes, ranked)
        timer.note("graph")

    candidates = with_overlaps(
        with_memories(unasked.with_pins(ranked, pins), request.as_of), ranking.vectors, embedder
    )
    found = replace(found, candidates=candidates)
    if any(len(scope.episodes) for scope in scopes):
        found = _with_episodes(profile, found, parts, scopes, now)
    timer.note("load")
    if not any(each.relevant for each in found.candidates):
        return _with_cause(profile, found, scopes, now)
    return _with_derived(profile, _with_reranker(profile, found, timer), scopes, now, timer)


def _with_episodes(
    profile: Profile, found: SearchResult, parts: Sequence[Examined], scopes: list[Scope], now: datetime
) -> SearchResult:
    request = found.request
    if not profile.needs_query:
        candidates, commands = finding.for_opening(request, scopes[0], found.candidates)
        return replace(found, candidates=candidates, dossiers=commands)
    # The prompt's own words, not those that a follow-up borrows.
    asked = next((part for part in parts if request.query not in part.query.text[1:]), None)
    query, meaning = (asked.query, asked.meaning) if asked else (read_query(request.query, now), None)
    intent = intent_of(query, meaning)
    return replace(
        found, candidates=finding.with_episodes(profile, request, query, intent, scopes, found.candidates)
    )


def _with_cause(profile: Profile, found: SearchResult, scopes: list[Scope], now: datetime) -> SearchResult:
    if any(candidate.fate in (Fate.ALREADY_GIVEN, Fate.JUST_SAID) for candidate in found.candidates):
        return replace(found, outcome=Outcome.ALREADY_GIVEN)
    cause = cause_of_nothing(profile, found.request, scopes, now)
    if cause is Outcome.BELOW_FLOOR and not profile.needs_query:
        notice = "There are only quotes, and an opening holds standing memories, episodes, notes and facts."
        return replace(found, outcome=Outcome.ONLY_QUOTES, notices=(*found.notices, notice))
    return replace(found, outcome=cause)


def _notices(request: RecallRequest, scopes: list[Scope]) -> tuple[str, ...]:
    notices = [notice.message for scope in scopes for notice in scope.view.notices()]
    if not scopes:
        notices.append(embedders.status().message)
    elif scopes[0].space.name != request.space:
        notices.append(f"There is no space {request.space!r}: only those in `also` were searched.")
    return tuple(dict.fromkeys(filter(None, notices)))


def _with_reranker(profile: Profile, found: SearchResult, timer: StageTimer) -> SearchResult:
    if not profile.rerank:
        return found
    model, status = reranker.current(), reranker.status()
    if status.message and status.cause != "off":
        found = replace(found, notices=(*found.notices, status.message))
    if model is None:
        return found
    candidates = reranked(model, found.request.query, found.candidates, profile.rerank, timer.deadline)
    timer.note("rerank")
    if candidates is None:
        return replace(
            found, notices=(*found.notices, "The reranker ran out of time: results are not reranked.")
        )
    return replace(found, candidates=tuple(candidates), reranker=model.name)


def _with_derived(
    profile: Profile, found: SearchResult, scopes: list[Scope], now: datetime, timer: StageTimer
) -> SearchResult:
    if not profile.dossier_share or not profile.needs_query:
        return found

    found = replace(found, dossiers=topic.dossiers(found.request, scopes, found.candidates))
    timer.note("graph")
    if profile.synthesis:
        synthesis, notices = topic.synthesis(
            found.request.query, scopes[0], found.candidates, timer.seconds_left, now
        )
        found = replace(found, synthesis=synthesis, notices=(*found.notices, *notices))
        timer.note("synthesis")
    return found
