import gc
import os
from contextlib import ExitStack

import hypothesis
import pytest
from django.db import connection, connections
from django.db.models.signals import post_migrate

from tests.support.ownership import watch_writes
from tests.support.processes import Server

# These go first, so that no core sits idle at the end of a run.
LONGEST_FILES = {
    "test_stack.py",
    "test_install.py",
    "test_browser.py",
    "test_every_page_in_a_browser.py",
    "test_every_url.py",
}
# What these test does not depend on the database, and other files send the same queries to PostgreSQL.
ONLY_ON_SQLITE = (
    "exchange/test_accounting.py",
    "exchange/test_earlier_wording.py",
    "index/test_models.py",
    "index/test_view.py",
    "map/test_jobs.py",
    "recall/test_real_turns.py",
    "recall/test_standing.py",
)
# `--fewer-repeats` leaves these out. Each still runs on the other database, or with another role or seed.
REPEATS_ON_POSTGRES = (
    "compatibility/test_earlier_versions.py::test_a_damaged_older_backup",
    "console/test_grants.py",
    "console/test_pages.py",
    "console/test_starvation.py",
    "console/test_truth.py",
    "core/test_admission.py",
    "core/test_dedup.py",
    "core/test_episodes.py",
    "core/test_message_shapes.py",
    "core/test_sizes.py",
    "exchange/test_damaged_input.py",
    "exchange/test_import.py",
    "exchange/test_round_trip.py",
    "exchange/test_sync.py",
    "exchange/test_titles.py",
    "exchange/test_undo.py",
    "forgetting/test_copies.py",
    "forgetting/test_state_machine.py",
    "forgetting/test_subject.py",
    "map/test_pages.py",
    "recall/test_search.py",
    "recall/test_work.py",
    "watch/test_sample.py",
)
REPEATS_ON_SQLITE = (
    "who_have_the_right[viewer-a prefix]",
    "who_have_the_right[editor-a prefix]",
    "who_have_the_right[admin-all spaces]",
    *(f"test_an_export_imports_back_equal[{seed}]" for seed in (2, 3, 4)),
    "test_each_profile_gives_its_pinned_block[1]",
    "restores_all_of_the_backup_or_nothing[sqlite-0.2.0]",
)
QUICK_FOLDERS = {"core", "index", "recall"}
QUICK_FILES = {
    "test_docs.py",
    "test_structure.py",
    "test_access_checks.py",
    "test_formats.py",
    "test_extraction.py",
}
STARTS_PROCESSES = {"test_up.py", "test_checks.py", "test_pull.py", "test_shared_snapshots.py"}

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Only the core, and nothing that starts a server.")
    parser.addoption("--fewer-repeats", action="store_true", help="Leave out the slowest repeats of tests.")


def pytest_sessionstart():
    """Emptying the database after each test would write Django's permissions again, and nothing reads them."""
    from django.contrib.contenttypes.management import create_contenttypes

    gc.set_threshold(50_000)  # At Python's pace, collecting takes a tenth of the run.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)
    if connection.vendor == "postgresql":
        # On tables this small, TRUNCATE takes longer than most tests.
        type(connection.ops).sql_flush = lambda ops, style, tables, **options: [
            f"DELETE FROM {ops.quote_name(table)}" for table in tables
        ]


def pytest_collection_modifyitems(config, items):
    """The run on PostgreSQL repeats the tests that use the database, and adds those that need it."""
    on_postgres = bool(os.environ.get("TEST_DATABASE_URL"))

    def belongs(item):
        name = item.nodeid.removeprefix("tests/")
        is_repeat = name.startswith(REPEATS_ON_POSTGRES) if on_postgres else name.endswith(REPEATS_ON_SQLITE)
        if is_repeat and config.getoption("--fewer-repeats") and not item.get_closest_marker("postgres"):
            return False
        if item.get_closest_marker("postgres"):
            return on_postgres
        if config.getoption("--quick"):
            is_core = item.path.parent.name in QUICK_FOLDERS or item.path.name in QUICK_FILES
            return is_core and "server" not in item.fixturenames and item.path.name not in STARTS_PROCESSES
        is_left_out = item.get_closest_marker("sqlite") or name.startswith(ONLY_ON_SQLITE)
        return not on_postgres or ("store" in item.fixturenames and not is_left_out)

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = sorted(filter(belongs, items), key=lambda item: item.path.name not in LONGEST_FILES)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


def pytest_itemcollected(item):
    if "store" in item.fixturenames:
        item.add_marker(pytest.mark.django_db(transaction=True, databases="__all__"))


@pytest.fixture(scope="session")
def embedding_model():
    from memory.embedding import embedder

    # In int8, rounding makes scores differ a little between processors, and some tests pin whole blocks.
    status = embedder.prepare(progress=False, int8=False)
    assert status.ready, status.message


@pytest.fixture
def options(settings):
    """Change settings for one test: `options(daily_ceiling=100)`."""

    def change(**values):
        assert values.keys() <= type(settings.HOLDFAST).model_fields.keys()
        settings.HOLDFAST = settings.HOLDFAST.model_copy(update=values)

    return change


@pytest.fixture
def store(embedding_model, transactional_db, options, tmp_path):
    """Empty databases with real commits, a home of the test's own, and the real embedding model."""
    home = tmp_path / "holdfast-home"
    home.mkdir()
    options(home=home)
    trespasses = set()
    with ExitStack() as watching:
        for database in connections.all():
            watching.enter_context(database.execute_wrapper(watch_writes(trespasses)))
        yield connection.vendor
    assert not trespasses


@pytest.fixture
def api(store):
    from tests.support.api import Api

    return Api()


@pytest.fixture
def keyword_only(store, options, tmp_path):
    """No embedding model on disk."""
    options(models_dir=tmp_path / "no-models")


@pytest.fixture(scope="session")
def server(embedding_model, tmp_path_factory):
    """One `holdfast up` for all tests. Each uses spaces of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
