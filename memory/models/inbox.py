from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.models.conversations import Message
from memory.models.memories import Memory
from memory.models.spaces import Space


class InboxEntry(models.Model):
    """A message, or the draft of a note or fact, that a flush owes a promotion."""

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, null=True)
    # Dropped once the entry is done.
    draft = models.JSONField(null=True)
    # An importer's name for the item. Such entries are kept, so that the item is never added twice.
    origin = models.CharField(max_length=200, null=True)
    writer = models.CharField(max_length=40)
    lane = models.CharField(max_length=100)
    bulk = models.BooleanField(default=False)
    # Characters of text, by which a batch is kept short.
    size = models.IntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    lease = models.CharField(max_length=32, default="")
    leased_until = models.DateTimeField(null=True)
    attempts = models.IntegerField(default=0)
    # While it is not done, an entry with a cause is deferred: until this time, or until the ceiling is raised.
    deferred_until = models.DateTimeField(null=True)
    deferred_under = models.BigIntegerField(null=True)
    cause = models.CharField(max_length=40, default="")

    done_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, default="")
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True)

    class Meta:
        indexes = [
            # Given an index on the space alone, SQLite walks all its done entries to find the owed ones.
            models.Index(fields=["space", "done_at"], name="inbox_by_space"),
            models.Index(fields=["space", "bulk", "id"], condition=Q(done_at=None), name="inbox_owed"),
            models.Index(
                fields=["deferred_until", "space", "bulk"], condition=Q(done_at=None), name="inbox_ready"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["space", "origin"], condition=Q(origin__isnull=False), name="one_entry_per_origin"
            )
        ]


class Refusal(models.Model):
    space = models.ForeignKey(Space, models.CASCADE)
    cause = models.CharField(max_length=40)
    writer = models.CharField(max_length=40)
    lane = models.CharField(max_length=100)
    message = models.ForeignKey(Message, models.CASCADE, null=True)
    excerpt = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class RequestKey(models.Model):
    """An Idempotency-Key that was honoured, and what the first request with it got."""

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    key = models.CharField(max_length=32)
    request_digest = models.CharField(max_length=32)
    result = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "key"], name="one_request_per_key")]


class Purge(models.Model):
    """What an erasure still owes. It outlives its space, so it holds no foreign key."""

    space_id = models.BigIntegerField()
    space_name = models.CharField(max_length=200)
    space_uid = models.UUIDField()
    memory_ids = models.JSONField(default=list)
    conversation_name = models.CharField(max_length=200, null=True)
    whole_space = models.BooleanField(default=False)
    # For a prefix, after the purges of its spaces. It names no space: receipts can exist without one.
    subtree = models.BooleanField(default=False, db_default=False)
    # Of the erased text. With none, there is no telling which queries repeat it.
    fingerprints = models.BinaryField(null=True)
    # Only the database's own files are left to do, and whether a reader has kept that from being done.
    cleared = models.BooleanField(default=False, db_default=False)
    held_up = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(default=timezone.now)
