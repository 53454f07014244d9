"""What a space for each end user costs: the server's memory, disk and recall time as spaces are added.

    python -m benchmarks.agents.many_spaces

Each space gets one note and one recall, so that the server has loaded every space's index at some point. The
first row is the baseline.
"""

import argparse
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.agents.server import Server, running
from holdfast_client import Holdfast

IDLE_SECONDS = 10
ATTEMPTS = 5


def visit(api: Holdfast, user: int) -> float:
    """The milliseconds of the recall. One that times out, as on a busy machine, is named and asked again."""
    space, note = f"user/{user}", f"My parcels go to locker {user}."
    api.remember(space, note)
    for _ in range(ATTEMPTS):
        began = time.perf_counter()
        recalled = api.recall(space, "Where do my parcels go?")
        elapsed = (time.perf_counter() - began) * 1000
        if [item.text for item in recalled.items] == [note]:
            return elapsed
        if recalled.outcome != "timeout":
            break
        print(f"The recall in {space} timed out.", file=sys.stderr)
    raise SystemExit(f"{space} did not get exactly its own note: {recalled.raw}")


def idle_percent(server: Server) -> float:
    """What the scheduled jobs cost while nobody calls."""
    before = server.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return (server.cpu_seconds() - before) * 100 / IDLE_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spaces", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=2)
    options = parser.parse_args()
    print("| spaces | resident, MB | database, MB | server CPU a space, ms | median recall, ms |")
    print("|---|---|---|---|---|")
    with running() as server, ThreadPoolExecutor(options.clients) as clients:
        done, idle_before = 0, idle_percent(server)
        for percent in (1, 10, 25, 50, 75, 100):
            total, cpu_before = max(options.spaces * percent // 100, done + 1), server.cpu_seconds()
            median = statistics.median(clients.map(partial(visit, server.api), range(done, total)))
            cpu = (server.cpu_seconds() - cpu_before) * 1000 / (total - done)
            figures = (server.resident_mb(), server.disk_mb(), cpu, median)
            print(f"| {total:,} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)
            done = total
        print(f"\nWith no request: {idle_before:.0f}% of a core before, {idle_percent(server):.0f}% after.")
    print(f"{options.clients} clients, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
