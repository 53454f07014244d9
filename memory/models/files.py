"""Files that the machines of a deployment share through the database."""

from django.db import models
from django.utils import timezone


class FilePart(models.Model):
    name = models.CharField(max_length=200, db_index=True)
    number = models.IntegerField()
    content = models.BinaryField()
    stored_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="one_part_per_number")]
