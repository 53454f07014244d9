"""What a load run prints, and whether it passed."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.load.traffic import Outcome
from benchmarks.speed.figures import median, p99

PARTS = 10
# Memory counts as flat if the last third of the run is no further than this above the middle third.
# The first third is left out: it loads code and fills caches.
MOST_GROWTH = 0.05


def passed(outcome: Outcome) -> bool:
    flat = all(_growth(samples) <= MOST_GROWTH for samples in outcome.memory.values())
    whole = outcome.promoted == sum(outcome.tally.accepted)
    return flat and whole and not outcome.tally.errors and not outcome.log


def lines(outcome: Outcome) -> Iterator[str]:
    tally = outcome.tally
    yield "| | requests | median, ms | p99, ms | slowest, ms |\n|---|---|---|---|---|"
    for action, times in sorted(tally.times.items()):
        yield f"| {action} | {len(times):,} | {median(times):.0f} | {p99(times):.0f} | {max(times):.0f} |"

    ends = [f"{outcome.seconds * (part + 1) / PARTS:.0f} s" for part in range(PARTS)]
    yield f"\n| resident MB, up to | {' | '.join(ends)} | last third over middle |\n|{'---|' * (PARTS + 2)}"
    for process, samples in outcome.memory.items():
        parts = (f"{np.median(part):.0f}" for part in np.array_split(samples, PARTS))
        yield f"| {process} | {' | '.join(parts)} | {_growth(samples):+.1%} |"

    # The server keeps an exception's words out of replies and logs, so a locked database shows by its type.
    locked = sum("OperationalError" in line or "database is locked" in line for line in outcome.log)
    requests = sum(map(len, tally.times.values())) + len(tally.errors)
    yield f"\n{requests:,} requests, {len(tally.errors)} failed."
    yield f"{len(outcome.log)} warnings or errors in the server's log, {locked} of them “database is locked”."
    yield f"{sum(tally.accepted):,} messages acknowledged, {outcome.promoted:,} through the inbox."
    for trouble, count in Counter([*tally.errors, *outcome.log]).most_common(10):
        yield f"  {count} x {trouble}"
    yield "Passed." if passed(outcome) else "Failed."


def _growth(samples: Sequence[float]) -> float:
    _, middle, last = np.array_split(samples, 3)
    return float(np.median(last) / np.median(middle) - 1)
