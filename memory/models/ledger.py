from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from memory.models.conversations import Conversation
from memory.models.memories import Memory
from memory.models.spaces import Space


class LedgerEntry(models.Model):
    """A row of the ledger: a run of one conversation's messages, all live or all history.

    Most conversations have one. An import that then goes on live has two.
    """

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, db_index=False)
    history = models.BooleanField()
    # History is extracted only once the operator has asked for it.
    wanted = models.BooleanField()
    start = models.IntegerField()
    end = models.IntegerField()
    characters = models.BigIntegerField(default=0)
    last_said_at = models.DateTimeField()

    # The next message to extract, and the place within it if it is longer than a window.
    position = models.IntegerField()
    offset = models.IntegerField(default=0)
    owed_since = models.DateTimeField(default=timezone.now)
    # A flush asked for everything before this position.
    flush_to = models.IntegerField(default=0)

    # Set while windows are kept smaller than usual, after a failure.
    window = models.IntegerField(null=True)
    attempts = models.IntegerField(default=0)
    parked = models.BooleanField(default=False)
    cause = models.CharField(max_length=40, default="")
    detail = models.TextField(default="")
    retry_at = models.DateTimeField(null=True)
    tried_at = models.DateTimeField(null=True)
    # Changes that the model proposed and that were refused before they reached the inbox.
    refused = models.IntegerField(default=0)

    class Meta:
        db_table = "memory_stretch"
        constraints = [
            models.UniqueConstraint(fields=["conversation", "start"], name="one_stretch_per_start")
        ]
        indexes = [
            models.Index(
                fields=["history"], condition=Q(wanted=True, position__lt=F("end")), name="ledger_owed"
            ),
            models.Index(fields=["space", "tried_at"], name="ledger_turns"),
        ]


class ModelSetup(models.Model):
    """One row. Its lock orders the spending of tokens, and every change to a pause."""

    options = models.JSONField(default=dict, help_text="The model's settings at the server's last start.")
    enrolled_at = models.DateTimeField(null=True, help_text="When every conversation was in the ledger.")


class Pause(models.Model):
    """Why calls wait, for all processes at once: the model itself, or one of the budgets."""

    scope = models.CharField(max_length=20, primary_key=True)
    # The model or the budget that it was met under. It does not bind any other.
    setting = models.CharField(max_length=300)
    cause = models.CharField(max_length=40)
    detail = models.TextField(default="")
    since = models.DateTimeField()
    until = models.DateTimeField(null=True)
    probe_at = models.DateTimeField()
    failures = models.IntegerField(default=0)


class ModelCall(models.Model):
    """Written before the call with an estimate, so that a crash cannot hide what it spent."""

    day = models.DateField(db_index=True)
    at = models.DateTimeField()
    purpose = models.CharField(max_length=20)
    model = models.CharField(max_length=300)
    # No foreign key: erasing a space must not refund its tokens.
    space_id = models.BigIntegerField(null=True)
    input_tokens = models.IntegerField()
    output_tokens = models.IntegerField(default=0)
    failure = models.CharField(max_length=40, default="")


class CachedSummary(models.Model):
    memory = models.OneToOneField(Memory, models.CASCADE, primary_key=True, related_name="+")
    changed = models.BigIntegerField(help_text="The memory's `changed` when this was written.")
    text = models.TextField()
