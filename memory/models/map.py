"""The map of a space. Derived: deleting these rows only makes the job draw it again."""

from django.db import models
from django.utils import timezone

from memory.models.spaces import Space


class SpaceMap(models.Model):
    space = models.OneToOneField(Space, models.CASCADE, primary_key=True)
    # The space's generation up to which every memory has a place.
    generation = models.BigIntegerField(default=0)
    # Counts every write, so that a writer who prepared from an older state notices, and so do open pages.
    version = models.BigIntegerField(default=0)
    # Counts fresh layouts. Region numbers hold only within one.
    layout = models.IntegerField(default=0)
    # The identity of the embedder whose vectors were laid out, or "" if the words were.
    basis = models.CharField(max_length=200, default="")
    laid_count = models.IntegerField(default=0)
    # Memories that came or went since the last fresh layout.
    drift = models.IntegerField(default=0)
    # When a fresh layout is owed, and the earliest that one may start, given what the last one cost.
    due_at = models.DateTimeField(null=True)
    rests_until = models.DateTimeField(default=timezone.now)
    names_owed = models.BooleanField(default=False)
    touched_at = models.DateTimeField(default=timezone.now)
    regions = models.JSONField(default=list)

    class Meta:
        db_table = "memory_atlas"


class PointBatch(models.Model):
    """A few thousand points, packed. A row for each point would make a new layout a long transaction."""

    space_map = models.ForeignKey(SpaceMap, models.CASCADE, related_name="batches", db_column="atlas_id")
    points = models.BinaryField()

    class Meta:
        db_table = "memory_sheet"
