"""Which model is named, and the lock that all its callers share."""

from typing import Any

from django.conf import settings

from memory.models import ModelSetup

RECORDED_OPTIONS = ("model", "daily_tokens", "history_tokens", "quiet_seconds")
# How far past the timeout the calls that diagnose a failure may run. A lease outlasts it.
FOLLOW_UP_SECONDS = 45


def named_model() -> str:
    return str(settings.HOLDFAST.model)


def lock_setup() -> ModelSetup:
    """Inside a transaction."""
    return ModelSetup.objects.select_for_update().get_or_create(id=1)[0]


def lease_seconds() -> int:
    """Long enough for one call and the work around it."""
    return int(settings.HOLDFAST.model_timeout) + FOLLOW_UP_SECONDS + 15


def record_options() -> None:
    """Inside a transaction, as the server starts."""
    options = {name: getattr(settings.HOLDFAST, name) for name in RECORDED_OPTIONS}
    ModelSetup.objects.filter(id=lock_setup().id).update(options=options)


def served_options() -> dict[str, Any]:
    return ModelSetup.objects.values_list("options", flat=True).first() or {}


def adopt_served_options() -> None:
    """For a command that reports and calls no model. Its shell may name none while the server's is paused."""
    settings.HOLDFAST = settings.HOLDFAST.model_copy(update=served_options())
