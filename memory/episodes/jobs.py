"""Keeps each conversation's episode in step with it."""

import time

from django.db.models import Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from memory.db import STORE_FAULTS
from memory.episodes.composing import compose
from memory.episodes.work import Work
from memory.errors import NotFound
from memory.index import vectors
from memory.index.backlog import no_import_under_way
from memory.index.keys import Passage
from memory.intake import episodes
from memory.intake.episode_sources import DELAY
from memory.models import Conversation, Message, Space
from memory.receipts import uses

CONVERSATIONS_PER_ROUND = 50
ROUND_SECONDS = 1.0
MESSAGES_AT_ONCE = 500


def write_episodes() -> bool:
    due = _owed().filter(episode_due__lte=timezone.now())
    due = due.filter(Q(live_at__isnull=False) | Q(*no_import_under_way("space_id")))
    # Spaces in turn, and in each the latest first: an import of years must not hold back today's work.
    turn = Window(RowNumber(), partition_by="space_id", order_by="-last_at")
    conversations = list(due.annotate(turn=turn).order_by("turn", "-last_at")[:CONVERSATIONS_PER_ROUND])
    deadline = time.monotonic() + ROUND_SECONDS
    for conversation in conversations:
        if time.monotonic() < deadline:
            _write(conversation)
    return bool(conversations)


def write_next_owed(space: Space) -> bool:
    """For a flush that waits: also one that would be due in a moment. False if there is none."""
    soon = _owed().filter(space=space, episode_due__lte=timezone.now() + DELAY)
    if conversation := soon.order_by("episode_due").first():
        _write(conversation)
    return conversation is not None


def _owed() -> QuerySet[Conversation]:
    return Conversation.objects.filter(space__erased=False)


def _write(conversation: Conversation) -> None:
    try:
        _bring_up_to_date(conversation)
    except NotFound:
        return  # The space was erased meanwhile.
    except STORE_FAULTS:
        raise
    except Exception:
        episodes.postpone(conversation)  # Or it would come first again, and keep all others waiting.
        raise


def _bring_up_to_date(conversation: Conversation) -> None:
    current = episodes.current_of(conversation)
    work = Work.model_validate(episodes.work_so_far(conversation))
    if work.position > conversation.message_count:  # An import was taken back.
        work = Work()
    # With no episode to keep the state in, a reading cannot be left half way.
    stop = min(conversation.message_count, work.position + MESSAGES_AT_ONCE) if current else None
    episode = None
    if conversation.keeps_episode:
        _read_on(conversation, work, stop or conversation.message_count)
        episode = compose(conversation, work)
    encoded = None
    if episode and not (
        current and (current.digest, current.expires_at) == (episode.digest, episode.expires_at)
    ):
        encoded = next(iter(vectors.encode([Passage(episode.text, episode.kind)]) or ()), None)
    was_given = bool(current and uses.use_counts(current.space_id, [current.id]))
    is_whole = not conversation.keeps_episode or work.position == conversation.message_count
    episodes.store(conversation, episode, encoded, was_given=was_given, is_whole=is_whole)


def _read_on(conversation: Conversation, work: Work, stop: int) -> None:
    unread = Message.objects.filter(
        conversation=conversation, position__gte=work.position, position__lt=stop, blocks__isnull=False
    )
    for position, blocks in unread.order_by("position").values_list("position", "blocks").iterator(50):
        work.read(position, blocks or [])
    work.position = stop
