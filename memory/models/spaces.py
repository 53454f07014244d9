import uuid

from django.db import models
from django.utils import timezone


class UnerasedSpaces(models.Manager["Space"]):
    def get_queryset(self) -> models.QuerySet["Space"]:
        return super().get_queryset().filter(erased=False)


class Space(models.Model):
    name = models.CharField(max_length=200, unique=True)
    # Names derived files: a space that is erased and made again never meets the old one's.
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    generation = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    # From its erasure until the purge deletes it, a space is out of sight and has given up its name.
    erased = models.BooleanField(default=False)
    # The bytes of the messages that were captured live on the last day that had any.
    captured_on = models.DateField(null=True)
    captured_size = models.BigIntegerField(default=0, db_default=0)

    objects = UnerasedSpaces()
    with_erased = models.Manager()

    def __str__(self) -> str:
        return self.name


class FormerName(models.Model):
    """A name that goes on leading to a space after a renaming or a merge, for as long as that is not erased."""

    name = models.CharField(max_length=200, unique=True)
    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    # After a merge: the id of the space that had this name.
    merged_id = models.BigIntegerField(null=True)


class SpaceSetting(models.Model):
    """Settings for a prefix of spaces. A null is inherited from the next shorter prefix."""

    prefix = models.CharField(max_length=200, unique=True)
    quotes = models.BooleanField(null=True)
    daily_ceiling = models.BigIntegerField(null=True)
    message_days = models.IntegerField(null=True)


class DailyLog(models.Model):
    """What one writer had promoted into a space on one day."""

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    day = models.DateField(db_index=True)
    writer = models.CharField(max_length=40)
    size = models.BigIntegerField(default=0)
    entries = models.IntegerField(default=0)
    # The ceiling in force at the last write, so that a later change does not rewrite the past.
    ceiling = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "day", "writer"], name="one_log_per_writer")]


class SampleMark(models.Model):
    """Which space is the sample. It outlives that space, so that a removed sample stays away."""

    space_uid = models.UUIDField(unique=True)
    began_at = models.DateTimeField()
    complete = models.BooleanField(default=False)
