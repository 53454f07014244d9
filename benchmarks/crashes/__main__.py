"""python -m benchmarks.crashes: exits 1 on any finding, and then keeps that trial's files."""

import argparse
import math
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from benchmarks.crashes import deployed
from benchmarks.crashes.boundaries import AREAS
from benchmarks.crashes.trial import Plan, Report, run_trial
from tests.support.services import Postgres

DATABASES = ("sqlite", "postgresql")
# Each trial has a new store and ends with an audit.
KILLS_PER_TRIAL = 250


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crashes", description=__doc__)
    parser.add_argument("--kills", type=int, default=500, help="at least this many on each database")
    parser.add_argument("--database", choices=DATABASES, help="only this one")
    parser.add_argument(
        "--deployed", action="store_true", help="instead, kill the services of the deployed stack"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--boundaries", action="store_true", help="list those at which a process died")
    asked = parser.parse_args()
    if asked.kills < 1:
        parser.error("--kills must be 1 or more")
    if asked.deployed:
        report = _trial(deployed.run, asked.seed, asked.kills)
        _summarise("deployed", [report], list_boundaries=False)
        return 1 if report.findings else 0
    trials = math.ceil(asked.kills / KILLS_PER_TRIAL)
    findings = 0
    for database in [asked.database] if asked.database else DATABASES:
        with Postgres() if database == "postgresql" else nullcontext() as postgres:
            run = partial(run_trial, postgres_url=postgres.url if postgres else "")
            reports = [
                _trial(run, seed, math.ceil(asked.kills / trials))
                for seed in range(asked.seed, asked.seed + trials)
            ]
        _summarise(database, reports, asked.boundaries)
        findings += sum(len(report.findings) for report in reports)
    return 1 if findings else 0


def _trial(run: Callable[[Plan], Report], seed: int, kills: int) -> Report:
    folder = Path(tempfile.mkdtemp(prefix="holdfast-crashes-"))
    report = run(Plan(folder, seed, kills))
    for kind, what in report.findings:
        print(f"seed {seed}: {kind}: {what}")
    if report.findings:
        print(f"seed {seed}: its files and log are in {folder}")
    else:
        shutil.rmtree(folder)
    return report


def _summarise(database: str, reports: list[Report], list_boundaries: bool) -> None:
    kills = sum((report.kills for report in reports), Counter[str]())
    writes = sum((report.writes for report in reports), Counter[str]())
    findings = Counter(kind for report in reports for kind, _ in report.findings)
    boundaries = sorted({boundary for report in reports for boundary in report.boundaries})
    rows = {
        "kills": kills.total(),
        **{f"  {area}": kills[area] for area in (*AREAS, "random")},
        "distinct kill points": len(boundaries),
        **{f"writes {fate}": count for fate, count in sorted(writes.items())},
        "requests sent again": sum(report.resent for report in reports),
        **{kind: findings.pop(kind, 0) for kind in ("lost", "doubled", "not erased", "index", "mirror")},
        "other findings": findings.total(),
        "seconds": round(sum(report.seconds for report in reports)),
    }
    print(database, *(f"  {name:<24}{figure:>7,}" for name, figure in rows.items()), sep="\n", flush=True)
    for boundary in boundaries if list_boundaries else ():
        print(f"  {boundary}")


if __name__ == "__main__":
    sys.exit(main())
