"""What belongs to the running installation and to no space: users, tokens, the audit log, leases and heartbeats."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

# The built-in admin, as whom a link from the server's command line signs in.
OPERATOR_NAME = "operator"


class Role(models.TextChoices):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"


class Member(models.Model):
    """What a console user may do. A user without this row was made on the server, and is an admin of all spaces."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    role = models.CharField(max_length=10, choices=Role)
    prefix = models.CharField(max_length=200, default="")
    invitation = models.CharField(max_length=64, null=True, unique=True, help_text="The hash of its code.")
    invited_until = models.DateTimeField(null=True)
    identity = models.CharField(
        max_length=64, null=True, unique=True, help_text="The hash of an OpenID issuer and subject."
    )


class Token(models.Model):
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=200, default="")
    read_only = models.BooleanField(default=False)
    erases = models.BooleanField(default=True, db_default=True)
    exports = models.BooleanField(default=True, db_default=True)
    admin = models.BooleanField(default=False, db_default=False)
    # A user's name and not a foreign key: a backup holds tokens, but no users.
    owner = models.CharField(max_length=150, default=OPERATOR_NAME, db_default=OPERATOR_NAME)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class TokenUse(models.Model):
    """When a token was last sent. It lies with the receipts, so that noting it never waits for a flush."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField()


class Act(models.TextChoices):
    ERASE = "erase", "erased"
    EXPORT = "export", "exported"
    EDIT = "edit", "edited"
    RETIRE = "retire", "retired"
    RESTORE = "restore", "restored"
    SETTING = "setting", "changed a setting"
    USER = "user", "changed a user"
    TOKEN = "token", "changed a token"


class AuditEntry(models.Model):
    """Who did what, and when. It holds names and ids, and outlives what they stand for."""

    at = models.DateTimeField(default=timezone.now)
    user = models.CharField(
        max_length=150, help_text="Who acted, or owns the token. Empty for the command line."
    )
    token_id = models.BigIntegerField(null=True)
    token_name = models.CharField(max_length=100, default="")
    act = models.CharField(max_length=10, choices=Act)
    space = models.TextField(help_text="A space or a prefix. Empty for all spaces.")
    what = models.TextField()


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
