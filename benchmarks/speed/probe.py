"""Run as a fresh process: what opening and searching a space costs in time and memory."""

import json
import subprocess
import sys
from collections.abc import Sequence

import psutil

from benchmarks.speed.figures import median, milliseconds
from holdfast.server.boot import load_django


def run(name: str, queries: Sequence[str]) -> dict[str, float]:
    asked = json.dumps([name, queries])
    done = subprocess.run(
        [sys.executable, "-m", __name__], input=asked, stdout=subprocess.PIPE, text=True, check=True
    )
    return dict(json.loads(done.stdout))


def _private_megabytes() -> float:
    memory = psutil.Process().memory_info()
    return float(memory.rss - memory.shared) / 1e6


def _measure(name: str, queries: list[str]) -> dict[str, float]:
    from benchmarks.speed.searching import time_searches
    from benchmarks.speed.store import REAL_SPACE
    from memory.index.open_views import view_of
    from memory.models import Space

    # The model and the code are loaded first: they are not the index.
    time_searches(queries, space=REAL_SPACE)
    space = Space.objects.get(name=name)
    before = _private_megabytes()
    opening = milliseconds(view_of, space)
    searching = median(time_searches(queries, space=name))
    mapped = sum(part.rss for part in psutil.Process().memory_maps() if space.uid.hex in part.path)
    return {
        "open": opening,
        "search": searching,
        "shared": mapped / 1e6,
        "private": _private_megabytes() - before,
    }


if __name__ == "__main__":
    load_django()
    print(json.dumps(_measure(*json.load(sys.stdin))))
