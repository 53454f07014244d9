"""What an operator decided while tidying."""

from django.db import models
from django.utils import timezone

from memory.models.memories import Memory
from memory.models.spaces import Space


class BulkChange(models.Model):
    """One change to many memories. It is kept for as long as it can be undone."""

    space = models.ForeignKey(Space, models.CASCADE)
    action = models.CharField(max_length=20)
    # For each memory that it changed: its id, the value before and the value after.
    steps = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)


class KeptPair(models.Model):
    """Two memories that look like twins or a contradiction, and are both to stay."""

    first = models.ForeignKey(Memory, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Memory, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_row_per_kept_pair")]
