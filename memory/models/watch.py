"""The watch, its journal, briefs and alerts. Only a question holds text that came from a memory or a turn."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.models.memories import Memory
from memory.models.spaces import Space


class Watch(models.Model):
    space = models.OneToOneField(Space, models.CASCADE)
    enabled = models.BooleanField(default=True)
    profile = models.CharField(max_length=64, default="live")
    # Null is the profile's own.
    budget = models.IntegerField(null=True)
    due_at = models.DateTimeField(default=timezone.now)


class Question(models.Model):
    watch = models.ForeignKey(Watch, models.CASCADE, related_name="questions")
    ask = models.TextField()
    # As it was when the question was added. Each run follows it to its latest revision.
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="+")
    # The words that must stand in the block. Empty asks for the whole memory.
    phrase = models.TextField(default="")
    origin = models.CharField(max_length=20)
    # Of the turn that it was taken from, if any.
    filter = models.JSONField(default=dict)
    conversation = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)


class WatchRun(models.Model):
    """A line of the journal. It is never changed."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="runs")
    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=40)
    profile = models.CharField(max_length=64)
    # Run at a budget that is not the watch's: it says nothing about what users get.
    trial = models.BooleanField(default=False)
    numbers = models.JSONField()
    embedder = models.TextField(default="")
    reranker = models.TextField(default="")
    # Why a model that the settings name did not serve, if so.
    model_fault = models.TextField(default="")
    version = models.CharField(max_length=40)
    results = models.JSONField()
    asked = models.IntegerField()
    retrieved = models.IntegerField()
    packed = models.IntegerField()
    # Against the baseline of that moment.
    state = models.CharField(max_length=20)


class Baseline(models.Model):
    """The latest row for a profile is in force."""

    run = models.ForeignKey(WatchRun, models.CASCADE, related_name="acceptances")
    accepted_at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=40)
    reason = models.TextField(default="")


class KeptBrief(models.Model):
    day = models.DateField(unique=True)
    body = models.JSONField()


class Alert(models.Model):
    """A finding, from when it appeared until it went away."""

    key = models.TextField()
    space = models.TextField(default="")
    severity = models.CharField(max_length=10)
    sentence = models.TextField()
    advice = models.TextField()
    link = models.TextField(default="")
    opened_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    # It came back soon after resolving, so it must now stay away for a while to count as resolved.
    flapping = models.BooleanField(default=False)
    gone_since = models.DateTimeField(null=True)
    # Why its finding is no longer looked for, if it ended that way and not by being mended.
    unchecked = models.TextField(default="", db_default="")
    # The severity that the webhook was last told of.
    told = models.CharField(max_length=10, default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["space", "key"], condition=Q(resolved_at=None), name="one_open_alert_per_key"
            )
        ]


class AlertMessage(models.Model):
    """A change of an alert's state that the webhook is still owed."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="messages")
    body = models.JSONField()
    attempts = models.IntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    error = models.CharField(max_length=200, default="")
