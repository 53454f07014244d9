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
    """A file from the console, kept in `shared_files` until a worker has imported it."""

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

    @property
    def run(self) -> str:
        """The key of its ImportRuns."""
        return self.stored_as[:12]


class ImportRun(models.Model):
    """One import's part in one space. It is kept for as long as the import can be undone."""

    space = models.ForeignKey(Space, models.CASCADE)
    # The importer's name for the whole import, the same in each space that it reached.
    key = models.CharField(max_length=32)
    files = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # When the undoing was asked for. It is owed while the run has steps.
    undone_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "space"], name="one_run_per_key")]


class StepKind(models.TextChoices):
    MESSAGE = "message"
    NOTE = "note"
    MEMORY = "memory"
    ORIGIN = "origin"
    CONVERSATION = "conversation"
    TITLE = "title"
    RETIREMENT = "retirement"
    DELETED_LINE = "deleted_line"


class ImportStep(models.Model):
    """One thing that an import wrote."""

    run = models.ForeignKey(ImportRun, models.CASCADE, related_name="steps")
    kind = models.CharField(max_length=20, choices=StepKind)
    # The id of a row, in the table that the kind implies. For a note or an origin, that is the inbox.
    target = models.BigIntegerField()
    # For a note: the outcome that the importer was told before the flush.
    foreseen = models.CharField(max_length=20, default="")
