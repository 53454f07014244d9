from typing import Any

from django.db import models
from django.utils import timezone

from memory.models.spaces import Space


class Conversation(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    name = models.CharField(max_length=200)
    # From an import. Null until it gets one, and empty once that was erased, so that no import brings it back.
    title = models.CharField(max_length=200, null=True)
    lane = models.CharField(max_length=100)
    opened_by = models.CharField(max_length=20, default="")
    # Also the next message's position.
    message_count = models.IntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    # When the last message was said, when it arrived, and when a live one last arrived (never, for an import).
    last_at = models.DateTimeField(default=timezone.now)
    captured_at = models.DateTimeField(default=timezone.now, db_index=True)
    live_at = models.DateTimeField(null=True, db_index=True)
    erased = models.BooleanField(default=False)
    keeps_episode = models.BooleanField(default=True, db_default=True)
    # When its episode is to be written again, or null if that is up to date.
    episode_due = models.DateTimeField(null=True, db_index=True)
    # Counters that tell a worker what happened while it composed: its sources grew, or its text became unfit.
    episode_sources = models.BigIntegerField(default=0, db_default=0)
    episode_edition = models.BigIntegerField(default=0, db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="one_conversation_per_name")]

    @property
    def label(self) -> str:
        return self.title or self.name


class Message(models.Model):
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False, related_name="messages")
    position = models.IntegerField()
    external_id = models.CharField(max_length=200, null=True, db_index=True)
    role = models.CharField(max_length=20)
    name = models.CharField(max_length=200, default="")
    # What was said. Tool and thinking blocks are only in `blocks`, which is null for a plain string.
    text = models.TextField()
    blocks = models.JSONField(null=True)
    digest = models.CharField(max_length=32)
    lane = models.CharField(max_length=100)
    metadata = models.JSONField(default=dict)
    bulk = models.BooleanField(default=False)
    at = models.DateTimeField()
    recorded_at = models.DateTimeField(default=timezone.now, db_index=True)
    # The row stays, without its content, so that sending the message again does not bring it back.
    erased = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["recorded_at", "lane"], condition=models.Q(bulk=False), name="message_live"),
            models.Index(fields=["conversation", "digest", "position"], name="message_digests"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "position"], name="one_message_per_position"),
            models.UniqueConstraint(fields=["conversation", "external_id"], name="one_message_per_id"),
        ]

    @property
    def content(self) -> str | list[dict[str, Any]]:
        return self.text if self.blocks is None else self.blocks

    @property
    def speaker(self) -> str:
        return self.name or self.role
