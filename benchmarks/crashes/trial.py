"""Runs one trial in a process, a home and a database of its own."""

import os
import pickle
import subprocess
import sys
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from benchmarks.crashes.boundaries import Boundary
from tests.support.anthropic_standin import AnthropicStandIn
from tests.support.environment import ROOT, isolate

SETTINGS = {
    "HOLDFAST_QUIET_SECONDS": "0",
    "HOLDFAST_DAILY_TOKENS": str(10**9),
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Plan:
    folder: Path
    seed: int
    # At least this many.
    kills: int
    random_kills_per_sweep: int = 40
    only_essential: bool = False

    @property
    def files(self) -> Path:
        """All that the product writes: its home, its mirror and its log."""
        return self.folder / "files"

    @property
    def log(self) -> Path:
        return self.files / "log"


@dataclass(frozen=True)
class Report:
    # By the area of their boundary, or as `random`.
    kills: Counter[str]
    boundaries: set[Boundary]
    # By their fate.
    writes: Counter[str]
    resent: int
    findings: list[tuple[str, str]]
    seconds: float


def run_trial(plan: Plan, postgres_url: str = "") -> Report:
    """On SQLite, or in a new database of the PostgreSQL server at `postgres_url`."""
    plan.files.mkdir(parents=True)
    environment = dict(os.environ)
    with AnthropicStandIn() as model, _database(postgres_url) as url:
        environment["TEST_DATABASE_URL"] = url
        isolate(environment, plan.files)
        done = subprocess.run(
            [sys.executable, "-c", f"from {__name__} import _main; _main()"],
            input=pickle.dumps(plan),
            stdout=subprocess.PIPE,
            env=environment | model.environment() | SETTINGS,
            cwd=ROOT,
            check=True,
        )
    report: Report = pickle.loads(done.stdout)
    return report


@contextmanager
def _database(server_url: str) -> Iterator[str]:
    if not server_url:
        yield ""
        return
    name = f"crashes_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=name).geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _main() -> None:
    from holdfast.server.boot import open_store

    open_store()
    from benchmarks.crashes import killing

    pickle.dump(killing.run(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
