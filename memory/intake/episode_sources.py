"""An episode follows its sources, under the space's lock: it is due when they grow, and leaves recall with any."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from memory.models import Conversation, Kind, Memory, State

# A busy conversation's episode is written this often, and not for each message.
DELAY = timedelta(seconds=3)


def episodes_of(conversation_ids: Collection[int]) -> QuerySet[Memory]:
    """In every state."""
    return Memory.objects.filter(conversation__in=conversation_ids, kind=Kind.EPISODE)


def follow(space_id: int, generation: int | None, grown: Collection[int]) -> None:
    """At a writer's commit. `grown` are conversations with new messages, which need not have left a quote."""
    changed = Memory.objects.filter(space_id=space_id, changed=generation or 0)
    rows = changed.values_list("conversation", "kind", "state", "expires_at") if generation else ()
    quotes = {
        (key, state != State.CURRENT or expiry is not None)
        for key, kind, state, expiry in rows
        if key and kind == Kind.QUOTE
    }
    if ended := {key for key, is_leaving in quotes if is_leaving}:
        current = [each.id for each in episodes_of(ended).only("state") if each.state == State.CURRENT]
        Memory.objects.filter(id__in=current).update(
            state=State.REVISED, ended_at=F("first_at"), changed=generation
        )
        spoil(ended)
    _make_due({*grown, *(key for key, _ in quotes)})


def spoil(conversation_ids: Collection[int]) -> None:
    """An episode that is being composed for these may quote what has just gone."""
    Conversation.objects.filter(id__in=conversation_ids).update(episode_edition=F("episode_edition") + 1)
    _make_due(conversation_ids)


def keep(conversation_id: int | None, *, wanted: bool) -> None:
    """Whoever retires or erases an episode does not want it written again, until they restore it."""
    Conversation.objects.filter(id=conversation_id or 0).update(keeps_episode=wanted)
    spoil([conversation_id or 0])


def _make_due(conversation_ids: Collection[int]) -> None:
    soon = Value(timezone.now() + DELAY)
    Conversation.objects.filter(id__in=conversation_ids).update(
        episode_due=Least(Coalesce("episode_due", soon), soon), episode_sources=F("episode_sources") + 1
    )
