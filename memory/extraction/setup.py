"""Which model is named, and the lock that all its callers share."""

from django.conf import settings

from memory.models.ledger import ModelSetup


def named_model() -> str:
    return str(settings.HOLDFAST.model)


def lock_setup() -> ModelSetup:
    """Inside a transaction."""
    return ModelSetup.objects.select_for_update().get_or_create(id=1)[0]


def lease_seconds() -> int:
    """Long enough for one call and the work around it."""
    return int(settings.HOLDFAST.model_timeout) + 60
