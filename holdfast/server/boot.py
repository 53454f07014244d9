"""How a command that runs on the server opens the store."""

import fcntl
import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor

from holdfast.server import checks


def load_django() -> None:
    # Not setdefault: a user's shell may name the settings of their own Django project.
    if not settings.configured:
        os.environ["DJANGO_SETTINGS_MODULE"] = "holdfast.settings"
    django.setup()


def open_store() -> None:
    """Load Django and bring the database up to this version, or exit with the cause."""
    load_django()
    try:
        with open(settings.HOLDFAST.home / "migrate.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            checks.require(checks.store_version)
            for alias in connections:
                executor = MigrationExecutor(connections[alias])
                if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                    call_command("migrate", database=alias, verbosity=0, skip_checks=True)
    except (DatabaseError, OSError) as error:
        raise SystemExit(f"The database cannot be opened: {error}") from None
