import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from re import _parser as sre

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string

from holdfast.cli import OVER_HTTP, module_of
from memory.db import RECEIPT_MODELS, writing
from memory.extraction.jobs import PROBE
from memory.index import vectors
from memory.index.keys import Passage
from memory.llm import gateway
from memory.models import Memory, Space
from memory.predicates.model_budget import Purpose
from tests.support.environment import ROOT
from tests.support.ownership import watch_writes
from workers.schedule import JOBS


def test_a_write_from_outside_the_tables_owner_is_noticed(store):
    trespasses = set()
    with connection.execute_wrapper(watch_writes(trespasses)):
        # Its own list of wrappers, so that the fixture's watch does not fail this test.
        connection.execute_wrappers, everyones = connection.execute_wrappers[-1:], connection.execute_wrappers
        exec("Space.objects.create(name='s')", {"__name__": "console.pages.spaces", "Space": Space})
        connection.execute_wrappers = everyones
    assert trespasses == {"console.pages.spaces wrote to memory_space, which it does not own"}


def test_the_migrations_match_the_models(store):
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_every_job_runs_on_an_empty_store_and_finds_nothing_more_to_do(store):
    assert [name for name, job in JOBS.items() if import_string(job.function)()] == []


def test_what_agents_run_imports_neither_django_nor_numpy():
    modules = ", ".join(map(module_of, OVER_HTTP))
    script = (
        f"import sys, {modules}; print(sorted({{'django', 'numpy', 'pydantic_settings'}} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_memory_created_past_the_door_is_noticed(store):
    space, trespasses = Space.objects.create(name="s"), set()
    fields = {"space": space, "at": timezone.now(), "first_at": timezone.now(), "changed": 1}
    with connection.execute_wrapper(watch_writes(trespasses)):
        connection.execute_wrappers, everyones = connection.execute_wrappers[-1:], connection.execute_wrappers
        exec(
            "Memory.objects.create(**fields)",
            {"__name__": "memory.intake.changes", "Memory": Memory, "fields": fields},
        )
        connection.execute_wrappers = everyones
    assert trespasses == {"memory.intake.changes added to memory_memory, which only memory.intake.writer may"}


def test_slow_work_is_refused_inside_a_write(store):
    with writing():
        with pytest.raises(RuntimeError, match="A model call must not run inside a write"):
            gateway.ask(Purpose.PROBE, PROBE)
        with pytest.raises(RuntimeError, match="Embedding must not run inside a write"):
            vectors.encode([Passage("The kiln is hot.", "note")])


def test_the_receipts_database_holds_the_tables_of_receipts_and_lanes():
    own = {
        model._meta.model_name for model in apps.get_models() if model.__module__ == "memory.models.receipts"
    }
    assert own | {"runningtotal", "tokenuse"} == RECEIPT_MODELS


def test_queries_are_written_by_hand_in_one_place():
    """Backups copy whole tables, which the ORM has no words for."""
    by_hand = re.compile(
        r"""["']\s*(SELECT .* FROM|INSERT INTO|UPDATE \w+ SET|DELETE FROM) |\.raw\(|RawSQL"""
    )
    sources = (
        path
        for folder in ("memory", "console", "holdfast", "workers")
        for path in (ROOT / folder).rglob("*.py")
    )
    found = {path.name for path in sources if by_hand.search(path.read_text())}
    assert found == {"hot_queries.py", "backup_sqlite.py", "backup_postgresql.py"}


@pytest.mark.parametrize(
    "name", ["holdfast.settings", "holdfast.wsgi", "holdfast.gunicorn", "workers.celery"]
)
def test_the_modules_that_deployments_name_are_there(name):
    assert find_spec(name)


def test_the_jobs_that_a_queued_task_may_name_are_there():
    released = "flush reconsider warm embed map extract graph purge lanes retention receipts uploads mirror"
    released += " watch brief alerts"
    assert set(released.split()) <= set(JOBS)


def _repeats_a_plain_group_possessively(node):
    if isinstance(node, tuple) and node and node[0] is sre.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) > 1 or body[0][0] not in (
            sre.ATOMIC_GROUP,
            sre.IN,
            sre.LITERAL,
            sre.NOT_LITERAL,
            sre.ANY,
        ):
            return True
    return isinstance(node, tuple | list | sre.SubPattern) and any(
        map(_repeats_a_plain_group_possessively, node)
    )


def test_no_pattern_is_one_that_debian_12s_python_matches_wrongly():
    """Before 3.11.5, `(?:ab)*+` keeps the "a" of a round that failed. `(?>ab)*+` is right everywhere."""
    assert _repeats_a_plain_group_possessively(sre.parse(r"x|(a(?:bc)*+)"))
    patterns = {
        value
        for module in pkgutil.walk_packages([str(ROOT / "memory")], "memory.")
        for held in vars(import_module(module.name)).values()
        for value in (held.values() if isinstance(held, dict) else [held])
        if isinstance(value, re.Pattern)
    }
    assert len(patterns) > 100
    assert [
        p.pattern for p in patterns if _repeats_a_plain_group_possessively(sre.parse(p.pattern, p.flags))
    ] == []
