"""Which rows of which spaces a recall may look at."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memory import hot_queries
from memory.index.columns import Flags, Floats, Ints
from memory.index.open_views import view_of
from memory.index.view import View
from memory.models import Kind, Space
from memory.recall.profiles import Profile
from memory.recall.request import RecallRequest
from memory.receipts import context
from memory.receipts.outcomes import Fate, Outcome

HELD_FATES = (None, Fate.ALREADY_GIVEN, Fate.JUST_SAID)


@dataclass(frozen=True)
class Scope:
    space: Space
    view: View
    allowed: Flags
    # Per row, an index into HELD_FATES: why the conversation does not need it again, or 0.
    held: NDArray[np.uint8]
    # When each row was last said. With `as_of`, a repetition after that moment has not happened yet.
    at: Floats
    # The rows of the episodes, latest first. They are not `allowed` for ranking, unless the filter names them.
    episodes: Ints
    # The id of the conversation that asks, if this space has it.
    conversation: int = 0


def scopes_of(profile: Profile, request: RecallRequest, now: datetime) -> list[Scope]:
    """One for each space that exists. A recall never makes a space."""
    spaces = {space.name: space for space in hot_queries.spaces_named(request.spaces)}
    known = (
        context.context_of(request.spaces, request.conversation, profile.recent_messages) if spaces else None
    )
    scopes = []
    for space in (spaces[name] for name in request.spaces if name in spaces):
        view = view_of(space)
        allowed = view.mask(
            now=now,
            as_of=request.as_of,
            kinds=request.filter.kind,
            categories=request.filter.category,
            roles=request.filter.role,
            since=request.filter.since,
            until=request.filter.until,
            metadata=dict(request.filter.metadata) or None,
        )
        if profile.kinds:
            allowed = allowed & view.mask(now=now, as_of=request.as_of, kinds=profile.kinds)
        if request.among is not None:
            allowed = np.zeros(view.size, bool)
            allowed[view.rows_of(list(request.among))] = True
        held = np.zeros(view.size, np.uint8)
        if known is not None:
            held[view.rows_of(known.given)] = HELD_FATES.index(Fate.ALREADY_GIVEN)
            for conversation_id, first_position in known.said_from.items():
                said = (view.conversation == conversation_id) & (view.position >= first_position)
                held[said] = HELD_FATES.index(Fate.JUST_SAID)
        at = (
            np.where(view.at > request.as_of.timestamp(), view.first_at, view.at)
            if request.as_of
            else view.at
        )
        episodes = view.episode_rows[allowed[view.episode_rows]]
        if request.as_of:  # It would tell what happened afterwards.
            allowed[episodes] = view.at[episodes] <= request.as_of.timestamp()
            episodes = episodes[allowed[episodes]]
        allowed[episodes] = Kind.EPISODE in request.filter.kind
        latest_first = episodes[np.argsort(-view.at[episodes], kind="stable")]
        own = next(iter(known.said_from), 0) if known and space.name == request.space else 0
        scopes.append(Scope(space, view, allowed, held, at, latest_first, own))
    return scopes


def cause_of_nothing(profile: Profile, request: RecallRequest, scopes: list[Scope], now: datetime) -> Outcome:
    """Why a search has no candidate to give. A space that is missing is the first thing to put right."""
    own = scopes[0] if scopes and scopes[0].space.name == request.space else None
    if own is None:
        return Outcome.UNKNOWN_SPACE
    if any(scope.allowed.any() for scope in scopes):
        return Outcome.BELOW_FLOOR
    narrowed = request.filter or request.as_of or profile.kinds
    if narrowed and any(scope.view.mask(now=now).any() for scope in scopes):
        return Outcome.FILTERED_OUT
    return Outcome.SPACE_EMPTY
