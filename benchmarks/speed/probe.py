"""Run as a fresh process: what opening and searching some spaces costs in time and memory."""

import json
import subprocess
import sys
from collections.abc import Sequence

import psutil

from benchmarks.speed.figures import median, milliseconds
from holdfast.boot import load_django


def run(prefix: str, queries: Sequence[str]) -> dict[str, float]:
    """Of the spaces under `prefix`, in a new process."""
    asked = json.dumps([prefix, queries])
    done = subprocess.run(
        [sys.executable, "-m", __name__], input=asked, stdout=subprocess.PIPE, text=True, check=True
    )
    return dict(json.loads(done.stdout))


def _private_megabytes() -> float:
    memory = psutil.Process().memory_info()
    return float(memory.rss - memory.shared) / 1e6


def _measure(prefix: str, queries: list[str]) -> dict[str, float]:
    from benchmarks.speed.searching import time_searches
    from benchmarks.speed.store import REAL_SPACE
    from memory.index.view import view_of
    from memory.models.spaces import Space

    # The model and the code are loaded first: they are not the index.
    time_searches(queries, space=REAL_SPACE)
    spaces = list(Space.objects.filter(name__startswith=prefix))
    before = _private_megabytes()
    opening = median([milliseconds(view_of, space) for space in spaces])
    searching = median(time_searches(queries, space=spaces[0].name))
    mapped = sum(part.rss for part in psutil.Process().memory_maps() if spaces[0].uid.hex in part.path)
    return {
        "open": opening,
        "search": searching,
        "shared": mapped / 1e6,
        "private": _private_megabytes() - before,
    }


if __name__ == "__main__":
    load_django()
    print(json.dumps(_measure(*json.load(sys.stdin))))
