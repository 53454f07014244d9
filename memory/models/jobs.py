from django.db import models


class Lease(models.Model):
    name = models.CharField(max_length=200, primary_key=True)
    holder = models.CharField(max_length=32)
    until = models.DateTimeField()


class JobRun(models.Model):
    """A job's heartbeat."""

    name = models.CharField(max_length=50, primary_key=True)
    every = models.FloatField(help_text="Seconds between runs.")
    finished_at = models.DateTimeField()
    seconds = models.FloatField()
    error = models.CharField(max_length=200, default="", help_text="The type of what the last run raised.")
