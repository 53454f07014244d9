"""Lane figures. They live in the receipts' database, so that a turn is counted and marked in one commit."""

from django.db import models
from django.utils import timezone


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
