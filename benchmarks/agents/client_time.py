"""The time of a recall through each Python client, on a kept connection and on a new one.

python -m benchmarks.agents.client_time
"""

import argparse
import asyncio
import os
import statistics
import time
from collections import defaultdict

from benchmarks.agents.server import running
from holdfast_client import AsyncHoldfast, Holdfast, transport

SPACE, NOTE, QUESTION = "bakery", "The oven is serviced in March.", "When is the oven serviced?"


async def measure(client: AsyncHoldfast, rounds: int) -> dict[str, list[float]]:
    """Every case runs once in each round, so that all see the same load."""
    times = defaultdict(list)
    for _ in range(rounds):
        transport._pool.close()
        await client.aclose()
        for connection in ("new", "kept"):
            for kind in (Holdfast, AsyncHoldfast):
                began = time.perf_counter()
                if kind is Holdfast:
                    recalled = client.blocking.recall(SPACE, QUESTION)
                else:
                    recalled = await client.recall(SPACE, QUESTION)
                times[f"`{kind.__name__}`, {connection} connection"].append(
                    1000 * (time.perf_counter() - began)
                )
                if NOTE not in recalled.block:
                    raise SystemExit(f"A recall ended in {recalled.outcome}, so its time would mean nothing.")
    await client.aclose()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    rounds = parser.parse_args().rounds
    with running() as server:
        server.api.remember(SPACE, NOTE)
        found = server.api._locate()
        times = asyncio.run(measure(AsyncHoldfast(found.url, found.token), rounds))
    print(f"{rounds} rounds, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| client | median, ms |\n|---|---|")
    for case, runs in sorted(times.items()):
        print(f"| {case} | {statistics.median(runs):.1f} |")


if __name__ == "__main__":
    main()
