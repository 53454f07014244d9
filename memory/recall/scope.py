"""Which rows of which spaces a recall may look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memory import sql
from memory.index.view import View, view_of
from memory.models.inbox import InboxEntry
from memory.models.spaces import Space
from memory.recall import context
from memory.recall.arrays import Flags, Floats
from memory.recall.ask import Ask
from memory.recall.profiles import Profile
from memory.recall.results import Fate, Outcome

HELD_FATES = (None, Fate.ALREADY_GIVEN, Fate.JUST_SAID)
# Counting the whole inbox of a large import would slow every turn while it runs.
MOST_PENDING_COUNTED = 10_000

_SPACE_FIELDS = ("id", "name", "uid", "generation")
_SPACES = f"SELECT {', '.join(_SPACE_FIELDS)} FROM {Space._meta.db_table} WHERE NOT erased AND name IN "
_PENDING = f"""
    SELECT COUNT(*) FROM (
        SELECT 1 FROM {InboxEntry._meta.db_table} e JOIN {Space._meta.db_table} s ON s.id = e.space_id
        WHERE e.done_at IS NULL AND s.name IN {{}} LIMIT %s
    ) owed
"""


@dataclass(frozen=True)
class Scope:
    space: Space
    view: View
    allowed: Flags
    # Per row, an index into HELD_FATES: why the conversation does not need it again, or 0.
    held: NDArray[np.uint8]
    # When each row was last said. With `as_of`, a repetition after that moment has not happened yet.
    at: Floats


def scopes_of(profile: Profile, ask: Ask, now: datetime) -> list[Scope]:
    """One for each space that exists. A recall never makes a space."""
    spaces = _spaces_named(ask.spaces)
    known = context.known_to(ask.spaces, ask.conversation, profile.recent_messages) if spaces else None
    scopes = []
    for space in (spaces[name] for name in ask.spaces if name in spaces):
        view = view_of(space)
        allowed = view.mask(
            now=now,
            as_of=ask.as_of,
            kinds=ask.filter.kind,
            categories=ask.filter.category,
            roles=ask.filter.role,
            since=ask.filter.since,
            until=ask.filter.until,
            metadata=dict(ask.filter.metadata) or None,
        )
        held = np.zeros(view.size, np.uint8)
        if known is not None:
            held[view.rows_of(known.given)] = HELD_FATES.index(Fate.ALREADY_GIVEN)
            for conversation_id, first_position in known.said_from.items():
                said = (view.conversation == conversation_id) & (view.position >= first_position)
                held[said] = HELD_FATES.index(Fate.JUST_SAID)
        at = np.where(view.at > ask.as_of.timestamp(), view.first_at, view.at) if ask.as_of else view.at
        scopes.append(Scope(space, view, allowed, held, at))
    return scopes


def entries_pending(names: Sequence[str]) -> int:
    """What these spaces' inboxes hold that a recall cannot see yet."""
    return int(sql.fetch(_PENDING.format(sql.marks(names)), [*names, MOST_PENDING_COUNTED])[0][0])


def _spaces_named(names: Sequence[str]) -> dict[str, Space]:
    return {
        name: Space.from_db("default", _SPACE_FIELDS, (id_, name, UUID(str(uid)), generation))
        for id_, name, uid, generation in sql.fetch(_SPACES + sql.marks(names), names)
    }


def cause_of_nothing(ask: Ask, scopes: list[Scope], now: datetime) -> Outcome:
    """Why a search has no candidate to give. A space that is missing is the first thing to put right."""
    own = scopes[0] if scopes and scopes[0].space.name == ask.space else None
    if own is None:
        return Outcome.UNKNOWN_SPACE
    if any(scope.allowed.any() for scope in scopes):
        return Outcome.BELOW_FLOOR
    if (ask.filter or ask.as_of) and any(scope.view.mask(now=now).any() for scope in scopes):
        return Outcome.FILTERED_OUT
    return Outcome.SPACE_EMPTY
