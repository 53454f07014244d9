from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.models.conversations import Conversation, Message
from memory.models.spaces import Space


class Kind(models.TextChoices):
    NOTE = "note"
    FACT = "fact"
    QUOTE = "quote"
    EPISODE = "episode"


STATEMENT_KINDS = (Kind.NOTE, Kind.FACT)


class State(models.TextChoices):
    CURRENT = "current"
    REVISED = "revised"
    RETIRED = "retired"
    ERASED = "erased"


class Action(models.TextChoices):
    STORED = "stored"
    SAID_AGAIN = "said_again"
    REVISED = "revised"
    RETIRED = "retired"
    RESTORED = "restored"
    PINNED = "pinned"
    UNPINNED = "unpinned"
    EDITED = "edited"
    ERASED = "erased"


def in_force(path: str = "") -> Q:
    """The memory at the end of `path`, such as "memory__", is current and has not expired."""
    unexpired = Q(**{f"{path}expires_at": None}) | Q(**{f"{path}expires_at__gt": timezone.now()})
    return Q(**{f"{path}state": State.CURRENT}) & unexpired


class MemoryQuerySet(models.QuerySet["Memory"]):
    def in_force(self) -> Self:
        return self.filter(in_force())

    def statements(self) -> Self:
        """Notes and facts."""
        # Two exclusions, so that the database can use its index of what is no quote.
        return self.exclude(kind=Kind.QUOTE).exclude(kind=Kind.EPISODE)

    def said(self) -> Self:
        """All but episodes, which are only a record of the others."""
        return self.exclude(kind=Kind.EPISODE)


class Memory(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.CURRENT)
    text = models.TextField()
    # Of the text and metadata. It outlives an erasure, so that an import cannot bring the text back.
    digest = models.CharField(max_length=32)
    category = models.CharField(max_length=100, default="")
    role = models.CharField(max_length=20, default="")
    speaker = models.CharField(max_length=200, default="")
    lane = models.CharField(max_length=100, default="")
    metadata = models.JSONField(default=dict)

    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True)
    # For a quote: its message, that message's position, and which of its passages this is.
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="quotes")
    position = models.IntegerField(null=True)
    part = models.IntegerField(default=0)

    # When it was last said. For `as_of` it holds from `first_at` until `ended_at`.
    at = models.DateTimeField()
    first_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    recorded_at = models.DateTimeField(default=timezone.now)

    pinned = models.BooleanField(default=False)
    # A `Standing`, and the spans of the sentences that earned it. With none, it is about the whole text.
    standing = models.CharField(max_length=10, default="", db_default="")
    standing_spans = models.JSONField(default=list, db_default=[])
    # The first of several notes or facts that say the same in other words. A block gives one of them.
    twin_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="twins")
    slot = models.CharField(max_length=200, default="")
    replaced_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="replaces")
    # For a quote that left recall with a fact drawn from it: that fact. Restoring it brings the quote back.
    ended_with = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # {"entities": [...], "relations": [...]}, from which the graph is derived.
    about = models.JSONField(default=dict)
    questions = models.JSONField(default=list)
    # The space's generation at the last change: readers catch up with `changed > seen`.
    changed = models.BigIntegerField()

    objects = MemoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["space", "changed"], name="memory_changes"),
            models.Index(fields=["space", "digest"], name="memory_digests"),
            models.Index(fields=["space", "state", "kind", "at"], name="memory_by_time"),
            models.Index(
                fields=["space", "category", "at"], name="memory_window", condition=~Q(kind="quote")
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["space", "slot"],
                condition=Q(state="current") & ~Q(slot=""),
                name="one_value_per_slot",
            )
        ]

    def is_in_force(self, now: datetime | None = None) -> bool:
        """`in_force`, for a row that is at hand."""
        return self.state == State.CURRENT and not (
            self.expires_at and self.expires_at <= (now or timezone.now())
        )


class Source(models.Model):
    """One occasion on which a note or fact was said. A quote's source is its message."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="sources")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="sources")
    writer = models.CharField(max_length=40)
    lane = models.CharField(max_length=100)
    # The words used that time, where they differ from the memory's.
    wording = models.TextField(default="")
    at = models.DateTimeField()
    # For undoing an import: the inbox entry that said it, and what that did to memories which were there.
    entry_id = models.BigIntegerField(null=True)
    effects = models.JSONField(null=True)


class Event(models.Model):
    """A step in a memory's history. Storing a quote leaves none."""

    memory = models.ForeignKey(Memory, models.CASCADE, related_name="events")
    action = models.CharField(max_length=20, choices=Action)
    by = models.CharField(max_length=40)
    at = models.DateTimeField(default=timezone.now, db_index=True)
