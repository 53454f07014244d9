"""A throwaway copy of the 57,000-memory store, which is built once and kept in a work folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from holdfast.server.boot import open_store
from memory.index.snapshot_file import LAYOUT

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def opened_copy(locomo: Path, work: Path) -> Iterator[Path]:
    """Django is loaded on the copy, with default settings. Import what needs Django inside."""
    models = os.environ.get("HOLDFAST_MODELS_DIR", str(work / "models"))
    for name in [name for name in os.environ if name.startswith("HOLDFAST_")]:
        del os.environ[name]
    os.environ["HOLDFAST_MODELS_DIR"] = models
    store = _built(locomo, work)
    with tempfile.TemporaryDirectory(dir=work, prefix="run-") as scratch:
        home = Path(scratch) / "home"
        shutil.copytree(store, home)
        os.sync()  # Or the first fsync of the run would pay for the copy.
        os.environ["HOLDFAST_HOME"] = str(home)
        open_store()
        yield home


def _built(locomo: Path, work: Path) -> Path:
    """Built again when the tables, the keys or the index change. Only new key texts are embedded then."""
    store = work / f"store-{_stamp()}"
    if not store.exists():
        for outdated in work.glob("store-*"):
            shutil.rmtree(outdated)
        building = work / "store-unfinished"
        print("Building the store.", file=sys.stderr, flush=True)
        subprocess.run([sys.executable, "-m", "benchmarks.speed.build", locomo, building, work], check=True)
        building.rename(store)
    return store


def _stamp() -> str:
    sources = [*sorted(ROOT.glob("memory/migrations/*.py")), ROOT / "memory/index/keys.py"]
    return xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in sources) + LAYOUT.encode())
