"""What a space for each end user costs: the server's memory, disk and recall time as spaces are added.

    python -m benchmarks.agents.many_spaces

Each space gets one note and one recall, so that the server has loaded every space's index at some point. The
first row is the baseline.
"""

import argparse
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.agents.server import running
from holdfast_client import Holdfast


def visit(api: Holdfast, user: int) -> float:
    space, note = f"user/{user}", f"My parcels go to locker {user}."
    api.remember(space, note)
    began = time.perf_counter()
    recalled = api.recall(space, "Where do my parcels go?")
    elapsed = (time.perf_counter() - began) * 1000
    if [item.text for item in recalled.items] != [note]:
        raise SystemExit(f"{space} did not get exactly its own note: {recalled.raw}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spaces", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=2)
    options = parser.parse_args()
    print("| Spaces | Resident (MB) | Database (MB) | Median recall (ms) |\n|---|---|---|---|")
    with running() as server, ThreadPoolExecutor(options.clients) as clients:
        done = 0
        for percent in (1, 10, 25, 50, 75, 100):
            total = max(options.spaces * percent // 100, done + 1)
            median = statistics.median(clients.map(partial(visit, server.api), range(done, total)))
            print(
                f"| {total:,} | {server.resident_mb():.0f} | {server.disk_mb():.0f} | {median:.0f} |",
                flush=True,
            )
            done = total
    print(f"\n{options.clients} clients, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
