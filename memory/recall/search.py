"""The first half of the seam: what is relevant to an Ask, best first. It writes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from memory.index import embedder as embedders
from memory.index import reranker
from memory.predicates.redaction import clean
from memory.recall.ask import Ask
from memory.recall.clock import Clock, OutOfTime
from memory.recall.opening import rank_opening
from memory.recall.profiles import Profile, require_profile
from memory.recall.query import read_query, shortened
from memory.recall.ranker import Reading
from memory.recall.ranking import examine, rank
from memory.recall.recollect import recollect
from memory.recall.rerank import reranked
from memory.recall.results import Candidate, Fate, Found, Outcome, Ranked
from memory.recall.scope import Scope, cause_of_nothing, scopes_of


def search(profile: Profile, ask: Ask, *, include: Sequence[int] = ()) -> Found:
    """`include` names memories whose score and fate are wanted even if they are far down."""
    require_profile(profile)
    clock = Clock(profile.timeout)
    ask = as_recorded(ask)
    try:
        found = _search(profile, ask, ask.now or timezone.now(), clock, include)
    except OutOfTime as stage:
        notice = f"The search passed its {profile.timeout:g} s in the stage “{stage}”."
        found = Found(ask, outcome=Outcome.TIMEOUT, notices=(notice,))
    return replace(found, timings=clock.timings)


def as_recorded(ask: Ask) -> Ask:
    """The query as it may be searched and stored. It is cleaned first: a cut could halve a secret."""
    return replace(ask, query=shortened(clean(ask.query).strip()))


def _search(profile: Profile, ask: Ask, now: datetime, clock: Clock, include: Sequence[int]) -> Found:
    scopes = scopes_of(profile, ask, now)
    # Not a lap: once the index has caught up, the slow part is over and the answer is milliseconds away.
    clock.note("index")
    clock.allow_at_least(profile.timeout / 2)
    ranked, embedder = _ranked(profile, ask, scopes, now, clock, include)
    found = Found(ask, embedder=embedder, notices=_notices(ask, scopes))
    if profile.widen and ranked:
        from memory.recall import topic  # It brings the model backends, which a live turn has no use for.

        ranked = topic.widened(profile, ask.query, scopes, ranked)
        clock.note("graph")

    memories = recollect([each.memory_id for each in ranked], ask.as_of)
    candidates = tuple(
        Candidate(memories[each.memory_id], each.score, each.grounds, each.fate, answers=each.answers)
        for each in ranked
        if each.memory_id in memories  # It may have been erased since the index was read.
    )
    found = replace(found, candidates=candidates)
    clock.note("load")
    if not any(candidate.fate is None for candidate in candidates):
        return _with_cause(profile, found, scopes, now)
    return _with_digests(profile, _with_reranker(profile, found, clock), scopes, now, clock)


def _ranked(
    profile: Profile, ask: Ask, scopes: list[Scope], now: datetime, clock: Clock, include: Sequence[int]
) -> tuple[list[Ranked], str | None]:
    """With the name of the embedder, unless the search went by keywords alone."""
    embedder = scopes[0].view.embedder if scopes else embedders.current()
    name = embedder.name if embedder else None
    if not profile.needs_query:
        ranked = rank_opening(scopes, profile.limit)
    elif ask.query and (examined := examine(read_query(ask.query, now), scopes, profile, clock, include)):
        ranked = rank(examined, profile.limit, include)
        name = None if examined.reading is Reading.KEYWORDS else name
    else:
        ranked = []
    clock.note("rank")
    return ranked, name


def _with_cause(profile: Profile, found: Found, scopes: list[Scope], now: datetime) -> Found:
    if any(candidate.fate in (Fate.ALREADY_GIVEN, Fate.JUST_SAID) for candidate in found.candidates):
        return replace(found, outcome=Outcome.ALREADY_GIVEN)
    cause = cause_of_nothing(found.ask, scopes, now)
    if cause is Outcome.BELOW_FLOOR and not profile.needs_query:
        notice = "There are only quotes, and an opening holds notes, facts and what is pinned."
        return replace(found, outcome=Outcome.SPACE_EMPTY, notices=(*found.notices, notice))
    return replace(found, outcome=cause)


def _notices(ask: Ask, scopes: list[Scope]) -> tuple[str, ...]:
    notices = [notice.message for scope in scopes for notice in scope.view.notices()]
    if not scopes:
        notices.append(embedders.status().message)
    elif scopes[0].space.name != ask.space:
        notices.append(f"There is no space {ask.space!r}: only those in `also` were searched.")
    return tuple(dict.fromkeys(filter(None, notices)))


def _with_reranker(profile: Profile, found: Found, clock: Clock) -> Found:
    if not profile.rerank:
        return found
    model, status = reranker.current(), reranker.status()
    if status.message and status.cause != "off":
        found = replace(found, notices=(*found.notices, status.message))
    if model is None:
        return found
    candidates = reranked(model, found.ask.query, found.candidates, profile.rerank, clock.deadline)
    clock.note("rerank")
    if candidates is None:
        return replace(
            found, notices=(*found.notices, "The reranker ran out of time: results are not reranked.")
        )
    return replace(found, candidates=tuple(candidates), reranker=model.name)


def _with_digests(profile: Profile, found: Found, scopes: list[Scope], now: datetime, clock: Clock) -> Found:
    if not profile.dossier_share:
        return found
    from memory.recall import topic

    found = replace(found, dossiers=topic.dossiers(found.ask, scopes, found.candidates))
    clock.note("graph")
    if profile.synthesis:
        synthesis, notices = topic.synthesis(
            found.ask.query, scopes[0], found.candidates, clock.seconds_left, now
        )
        found = replace(found, synthesis=synthesis, notices=(*found.notices, *notices))
        clock.note("synthesis")
    return found
