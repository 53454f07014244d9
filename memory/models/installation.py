"""What belongs to the running installation and to no space: tokens, sign-ins, leases and heartbeats."""

from django.db import models
from django.utils import timezone


class Token(models.Model):
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=200, default="")
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class LoginLink(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SignInAttempt(models.Model):
    """A sign-in that has not succeeded, counted for throttling."""

    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)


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
