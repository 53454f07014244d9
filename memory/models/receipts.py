"""What each recall did, and lane figures. On SQLite these have a file of their own, so they hold no foreign keys."""

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """The first columns are kept for ever. The rest go with age, and the text among them on erasure."""

    space = models.TextField()
    lane = models.TextField()
    conversation = models.TextField(default="")
    profile = models.CharField(max_length=64, default="")
    outcome = models.CharField(max_length=32)
    memory_chars = models.IntegerField(default=0)
    # What pinned memories took that the turn did not ask for. If it got nothing else, `memory_chars` is 0.
    pinned_chars = models.IntegerField(default=0, db_default=0)
    memory_count = models.IntegerField(default=0)
    duration_ms = models.FloatField(default=0)
    # False when the recall ran on keywords alone.
    semantic = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    query = models.TextField(default="")
    # Dossiers and synthesis as they stood in the block: the only copies of text that a receipt has.
    derived = models.JSONField(null=True, db_column="digests")
    # The further spaces asked, each between line breaks, so that an erasure in one of them finds this row.
    also = models.TextField(default="", db_default="")
    detail = models.JSONField(null=True)

    class Meta:
        abstract = True


class TurnReceipt(Receipt):
    """A real turn. Lane figures count these rows and no others."""

    # From the client's key for the turn: a retry or a later report leaves the turn with one receipt.
    turn_key = models.CharField(max_length=64, null=True)
    # Whether the lanes' hourly roll-up holds this turn yet.
    counted = models.BooleanField(default=False, db_default=False)
    # While its reply may still come or grow: how many messages the conversation had at the last look.
    messages_seen = models.IntegerField(null=True)
    # The ids of the messages that answered it.
    reply_ids = models.JSONField(null=True)
    # How many of its memories were used. Null while neither a reply nor feedback tells. Kept for ever.
    used_count = models.IntegerField(null=True)

    class Meta:
        db_table = "turn_receipts"
        indexes = (
            models.Index(
                fields=["id"], condition=models.Q(messages_seen__isnull=False), name="turn_receipts_awaiting"
            ),
            models.Index(
                fields=["created_at"],
                condition=models.Q(used_count__isnull=False),
                name="turn_receipts_judged",
            ),
            models.Index(fields=["created_at"], name="turn_receipts_time"),
            models.Index(fields=["space", "created_at"], name="turn_receipts_space"),
            models.Index(fields=["conversation", "space"], name="turn_receipts_conversation"),
            models.Index(fields=["id"], condition=models.Q(counted=False), name="turn_receipts_uncounted"),
            models.Index(fields=["lane", "created_at"], name="turn_receipts_lane"),
            models.Index(
                fields=["created_at"], condition=models.Q(detail__isnull=False), name="turn_receipts_detailed"
            ),
        )
        constraints = (
            models.UniqueConstraint(
                fields=["turn_key"], condition=models.Q(turn_key__isnull=False), name="one_receipt_per_turn"
            ),
        )


class TrialReceipt(Receipt):
    """A recall from the playground or another try-out. Deleted whole with age."""

    class Meta:
        db_table = "trial_receipts"
        indexes = (models.Index(fields=["created_at"], name="trial_receipts_age"),)


class MemoryUse(models.Model):
    """One memory in the block of one real turn. Lives as long as that turn's detail."""

    receipt_id = models.BigIntegerField(db_index=True)
    space_id = models.BigIntegerField()
    memory_id = models.BigIntegerField()
    # Whether the reply drew on it, by the estimate alone and with feedback laid over that. Null if unknown.
    estimated = models.BooleanField(null=True)
    used = models.BooleanField(null=True)

    class Meta:
        db_table = "memory_uses"
        indexes = (models.Index(fields=["space_id", "memory_id", "receipt_id"], name="memory_uses_memory"),)


class PastUses(models.Model):
    """The uses of a memory in turns that have lost their detail."""

    memory_id = models.BigIntegerField(primary_key=True)
    space_id = models.BigIntegerField(db_index=True)
    # The turns that were given it, those of which it is known whether they used it, and those that did.
    count = models.IntegerField()
    judged = models.IntegerField(default=0, db_default=0)
    used = models.IntegerField(default=0, db_default=0)
    # An operator has looked at it, and keeps it however little it is used.
    settled = models.BooleanField(default=False, db_default=False)

    class Meta:
        db_table = "past_uses"


class FeedbackVerdict(models.TextChoices):
    HELPED = "helped"
    IRRELEVANT = "irrelevant"
    WRONG = "wrong"
    MISSING = "missing"


class Feedback(models.Model):
    """What a caller said of a turn's block, or of one memory. The note goes with age; the verdict stays."""

    receipt_id = models.BigIntegerField()
    # The memory and its space. Both are 0 for the whole block.
    space_id = models.BigIntegerField(default=0)
    memory_id = models.BigIntegerField(default=0)
    verdict = models.CharField(max_length=16, choices=FeedbackVerdict)
    note = models.TextField(default="")
    # For `wrong`: an operator has reviewed the memory since.
    settled = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "feedback"
        indexes = (models.Index(fields=["space_id", "memory_id"], name="feedback_memory"),)
        constraints = (
            models.UniqueConstraint(fields=["receipt_id", "memory_id", "verdict"], name="one_verdict"),
        )


class ContextReset(models.Model):
    """The point after which a conversation no longer holds what it said or was given before."""

    space = models.TextField()
    conversation = models.TextField()
    after_receipt = models.BigIntegerField()
    after_position = models.IntegerField()

    class Meta:
        db_table = "context_resets"
        constraints = (models.UniqueConstraint(fields=["space", "conversation"], name="one_context_reset"),)


class LaneHour(models.Model):
    """One lane's turns in one hour, under one prefix of spaces. Derived from `turn_receipts`.

    A turn is counted under every prefix of its space, so a report reads one prefix's rows
    however many spaces lie below it.
    """

    prefix = models.TextField()
    hour = models.DateTimeField()
    lane = models.TextField()
    turns = models.IntegerField()
    first_contacts = models.IntegerField()
    pins_only = models.IntegerField(default=0, db_default=0)
    causes = models.JSONField()
    latencies = models.JSONField()

    class Meta:
        db_table = "lane_hours"
        constraints = [models.UniqueConstraint(fields=["prefix", "hour", "lane"], name="one_lane_hour")]


class LaneMute(models.Model):
    """A lane that is still counted, but raises no finding."""

    lane = models.TextField(unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "lane_mutes"
