"""How a command that runs on the server opens the store."""

import fcntl
import os

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor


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
            for alias in connections:
                _migrate(alias)
    except DatabaseError as error:
        raise SystemExit(f"The database cannot be opened: {error}") from None


def _migrate(alias: str) -> None:
    executor = MigrationExecutor(connections[alias])
    graph = executor.loader.graph
    if any(key[0] == "memory" and key not in graph.nodes for key in executor.loader.applied_migrations):
        raise SystemExit("This store was written by a newer Holdfast. Upgrade before opening it.")
    if executor.migration_plan(graph.leaf_nodes()):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
