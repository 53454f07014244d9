import subprocess
import sys

from django.core.management import call_command
from django.db import connection
from django.utils.module_loading import import_string

from holdfast.cli import OVER_HTTP, module_of
from memory.models.spaces import Space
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
    script = f"import sys, {modules}; print(sorted({{'django', 'numpy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
