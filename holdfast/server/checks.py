"""Django system checks of an installation.

None is an Error, which would stop `manage.py migrate` and with it a whole deployment.
`require` makes one fatal where the work cannot go on.
"""

import os
import shutil
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import DatabaseError, connections
from django.db.migrations.loader import MigrationLoader

from memory import tracing

TAG = "holdfast"


@checks.register(TAG)
def store_version(**kwargs: Any) -> list[checks.CheckMessage]:
    try:
        for connection in connections.all():
            loader = MigrationLoader(connection)
            if any(key[0] == "memory" and key not in loader.graph.nodes for key in loader.applied_migrations):
                newer = "This store was written by a newer Holdfast."
                return [checks.Warning(newer, "Upgrade before opening it.", id="holdfast.W001")]
    except DatabaseError as error:
        # Less than a warning: a deployment is often checked where its database is out of reach.
        return [checks.Info(f"The database cannot be opened: {error}", id="holdfast.I001")]
    finally:
        connections.close_all()  # Celery runs the checks, and then forks.
    return []


@checks.register(TAG)
def writable_home(**kwargs: Any) -> list[checks.CheckMessage]:
    if os.access(settings.HOLDFAST.home, os.W_OK | os.X_OK):
        return []
    hint = "Set HOLDFAST_HOME to a folder that this user can write to."
    return [checks.Warning(f"{settings.HOLDFAST.home} cannot be written.", hint, id="holdfast.W002")]


@checks.register(TAG)
def usable_model(**kwargs: Any) -> list[checks.CheckMessage]:
    provider = settings.HOLDFAST.model.partition(":")[0]
    if provider == "anthropic" and not os.environ.get("ANTHROPIC_API_KEY", "").strip():
        hint = "Set ANTHROPIC_API_KEY, or unset HOLDFAST_MODEL. Extraction waits until then."
        return [checks.Warning("HOLDFAST_MODEL names a model without a key.", hint, id="holdfast.W003")]
    if provider == "openai" and not (os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")):
        hint = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server. Extraction waits until then."
        return [checks.Warning("HOLDFAST_MODEL names a model without a key.", hint, id="holdfast.W003")]
    if provider == "claude-cli" and not shutil.which("claude"):
        hint = "Put `claude` on the PATH, or unset HOLDFAST_MODEL. Extraction waits until then."
        return [checks.Warning("HOLDFAST_MODEL names a CLI that is not found.", hint, id="holdfast.W004")]
    return []


@checks.register(TAG)
def usable_tracing(**kwargs: Any) -> list[checks.CheckMessage]:
    if not settings.HOLDFAST.traces_url or tracing.can_export():
        return []
    hint = 'Install the `otel` extra: scripts/install "[otel]".'
    return [checks.Warning("HOLDFAST_TRACES_URL is set, but no span can be sent.", hint, id="holdfast.W005")]


def require(check: Callable[[], list[checks.CheckMessage]]) -> None:
    for message in check():
        raise SystemExit(_sentence(message))


def startup_warnings() -> list[str]:
    return [f"{message.id}: {_sentence(message)}" for message in checks.run_checks(tags=[TAG])]


def _sentence(message: checks.CheckMessage) -> str:
    return f"{message.msg} {message.hint or ''}".strip()
