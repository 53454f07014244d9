"""Stores a conversation's episode. What makes one due, or takes it out of recall, is in `episode_sources.py`."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from memory.db import writing
from memory.index.rows import Encoded
from memory.intake.episode_sources import DELAY, episodes_of
from memory.intake.writer import MemoryWriter, open_writer
from memory.models import Conversation, Memory, State
from memory.outcomes import Deferred

WRITER = "episodes"
AFTER_A_FAULT = timedelta(hours=1)


def current_of(conversation: Conversation) -> Memory | None:
    return next((each for each in episodes_of([conversation.id]) if each.state == State.CURRENT), None)


def work_so_far(conversation: Conversation) -> dict[str, Any]:
    """As its last episode holds it, even one that has left recall. An erasure leaves none."""
    latest = episodes_of([conversation.id]).order_by("id").values_list("about", flat=True).last()
    return dict((latest or {}).get("work", {}))


def store(
    conversation: Conversation,
    episode: Memory | None,
    encoded: Encoded | None,
    *,
    was_given: bool,
    is_whole: bool,
) -> None:
    """`conversation` is as it was read before the episode was composed. Unless that `is_whole`, it stays due."""
    with open_writer(conversation.space_id) as writer:
        # If a source has left recall meanwhile, or another worker was quicker, this text must not be stored.
        unchanged = Conversation.objects.filter(
            id=conversation.id, episode_edition=conversation.episode_edition
        )
        if (now := unchanged.first()) is None:
            return
        has_grown = now.episode_sources != conversation.episode_sources
        due = now.episode_due if not is_whole else timezone.now() + DELAY if has_grown else None
        current = current_of(conversation)
        growth = len(episode.text.encode()) - len(current.text.encode() if current else b"") if episode else 0
        if growth > 0 and isinstance(verdict := writer.charge(growth, WRITER, bulk=True), Deferred):
            due = verdict.until
        elif episode:
            due = due or episode.expires_at
            _put(writer, episode, current, encoded, was_given)
        unchanged.update(episode_due=due, episode_edition=now.episode_edition + 1)


def postpone(conversation: Conversation) -> None:
    with writing():
        Conversation.objects.filter(id=conversation.id).update(episode_due=timezone.now() + AFTER_A_FAULT)


def _put(
    writer: MemoryWriter, episode: Memory, current: Memory | None, encoded: Encoded | None, was_given: bool
) -> None:
    if current and all(getattr(current, name) == getattr(episode, name) for name in ("digest", "expires_at")):
        Memory.objects.filter(id=current.id).update(about=episode.about)
        return
    # A receipt points into the text that its turn got, so that text stays as a version.
    if current and not was_given:
        episode.id = current.id
    writer.rewrite(episode, encoded)
    if current and was_given:
        ended = {"state": State.REVISED, "ended_at": episode.at, "changed": writer.generation()}
        Memory.objects.filter(id=current.id).update(replaced_by=episode, about={}, **ended)
