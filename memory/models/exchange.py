from django.db import models
from django.utils import timezone

from memory.models.spaces import Space


class FollowedLine(models.Model):
    """A line of someone's Markdown file, so that a later sync can tell that it changed or went."""

    space = models.ForeignKey(Space, models.CASCADE, db_index=False)
    # Named by its content.
    origin = models.CharField(max_length=200)
    file = models.TextField()
    # The origin of its inbox entry. A line that was deleted and written again needs a new one.
    entry_origin = models.CharField(max_length=200)
    gone = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "origin"], name="one_line_per_origin")]


class Mirror(models.Model):
    """A folder that holds a space as Markdown. It outlives the space, until the purge has emptied it."""

    folder = models.CharField(max_length=1000, unique=True)
    space_name = models.CharField(max_length=200)
    scheduled = models.BooleanField(default=False)
    git = models.BooleanField(default=True)
    generation = models.BigIntegerField(default=-1)
    written_at = models.DateTimeField(null=True)
    # What the last writing could not do, in sentences.
    problems = models.JSONField(default=list)


class Upload(models.Model):
    """A file from the console, kept under HOLDFAST_HOME until a worker has imported it."""

    name = models.CharField(max_length=200)
    stored_as = models.CharField(max_length=32)
    size = models.BigIntegerField()
    # Empty for the spaces that the file itself names.
    space_name = models.CharField(max_length=200, default="")
    date_order = models.CharField(max_length=3, default="")
    records_done = models.BigIntegerField(default=0)
    attempts = models.IntegerField(default=0)
    report = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
    worked_at = models.DateTimeField(default=timezone.now)
    done_at = models.DateTimeField(null=True)
