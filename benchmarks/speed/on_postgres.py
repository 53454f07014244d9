"""The 57,000 memories on a PostgreSQL of its own, and what a memory and a space cost there."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer
from django.utils.module_loading import import_string

from benchmarks.speed import corpus
from benchmarks.speed.figures import HEADER, Figure, median, milliseconds, p99
from holdfast.server.boot import open_store
from tests.support.services import Postgres
from workers.schedule import JOBS

RECALLS = 500
IDLE_SPACES = 100_000


def main(locomo: Path, work: Path) -> None:
    """WORK is the work folder of `benchmarks.speed`."""
    models = os.environ.get("HOLDFAST_MODELS_DIR", str(work.absolute() / "models"))
    for name in [name for name in os.environ if name.startswith("HOLDFAST_")]:
        del os.environ[name]
    with Postgres() as postgres, tempfile.TemporaryDirectory(dir=work) as home:
        os.environ |= {
            "HOLDFAST_HOME": home,
            "HOLDFAST_MODELS_DIR": models,
            "HOLDFAST_DATABASE_URL": postgres.url,
        }
        open_store()
        from benchmarks.speed import store
        from memory.embedding import embedder

        status, model = embedder.prepare(), embedder.current()
        if model is None:
            raise SystemExit(status.message)
        turns, questions = corpus.read(locomo)
        store.build(turns, model, work)
        postgres.query("VACUUM ANALYZE")
        print(HEADER)
        for part in (
            _sizes(postgres),
            _snapshots(),
            _over_http([each.text for each in questions], turns),
            _idle(postgres),
        ):
            for figure in part:
                print(figure.row(), flush=True)


def _sizes(postgres: Postgres) -> Iterator[Figure]:
    from memory.models import Memory

    count = Memory.objects.count()
    [(whole, files)] = postgres.query(
        "SELECT pg_database_size(current_database()), pg_total_relation_size('memory_filepart')"
    )
    yield Figure("tables and their indexes, for each memory", f"{(whole - files) / count:,.0f} bytes")
    yield Figure("one snapshot, for each memory", f"{files / count:,.0f} bytes")


def _snapshots() -> Iterator[Figure]:
    from benchmarks.speed.store import SPACE
    from memory.index import open_views, snapshots
    from memory.models import Space

    space = Space.objects.get(name=SPACE)

    def open_cold() -> float:
        shutil.rmtree(snapshots.folder_of(space.uid))
        open_views.forget()
        return milliseconds(open_views.view_of, space)

    yield Figure(
        "folding and sharing a snapshot",
        f"{median([milliseconds(snapshots.fold, space) for _ in range(3)]):,.0f} ms",
    )
    yield Figure("opening it on a machine with no copy", f"{median([open_cold() for _ in range(3)]):,.0f} ms")


def _over_http(queries: Sequence[str], turns: Sequence[corpus.Turn]) -> Iterator[Figure]:
    from benchmarks.speed import serving
    from benchmarks.speed.over_http import Caller
    from benchmarks.speed.searching import float32_scan
    from memory.map.layout import wanted_basis
    from memory.models import Space, SpaceMap

    # A layout would run beside the recalls.
    SpaceMap.objects.bulk_create(SpaceMap(space=space, basis=wanted_basis()) for space in Space.objects.all())
    scan = float32_scan()
    with serving.running() as server:
        api = Caller(server)
        times = [milliseconds(api.recall, query) for query in queries[: 2 * RECALLS]][RECALLS:]
        captures = [milliseconds(api.capture, turn, number) for number, turn in enumerate(turns[:200])]
    yield Figure(
        "`live` recall over HTTP",
        f"{median(times):.1f} ms (p99 {p99(times):.0f})",
        f"a float32 scan: {scan:.1f} ms",
    )
    yield Figure("capture over HTTP", f"{median(captures):.1f} ms")


def _idle(postgres: Postgres) -> Iterator[Figure]:
    """Each space has been looked at by the jobs that keep a mark for it, as in a store at rest."""
    from memory.index import backlog
    from memory.models import GraphProgress, IndexProgress, Space

    while backlog.embed_backlog():
        pass
    mark = IndexProgress.objects.exclude(embedded_with="").values_list("embedded_with", flat=True)[0]
    spaces = Space.objects.bulk_create((Space(name=f"user/{n}") for n in range(IDLE_SPACES)), 5000)
    progress = (IndexProgress(space=space, warmed=0, embedded=0, embedded_with=mark) for space in spaces)
    IndexProgress.objects.bulk_create(progress, 5000)
    GraphProgress.objects.bulk_create((GraphProgress(space=space, generation=0) for space in spaces), 5000)
    postgres.query("ANALYZE")
    for job in JOBS.values():
        tick = min(milliseconds(import_string(job.function)) for _ in range(3))
        if tick > 10:
            yield Figure(
                f"an idle tick of `{job.name}` (every {job.every:g} s), {IDLE_SPACES:,} spaces",
                f"{tick:.0f} ms",
            )


if __name__ == "__main__":
    typer.run(main)
