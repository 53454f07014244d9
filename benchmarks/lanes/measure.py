"""Times the lanes' route and page, beside the plain SQL that an admin's dashboard would run."""

import statistics
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.test import Client
from django.utils import timezone

from memory.credentials import create_token
from memory.models import LaneHour, TurnReceipt
from memory.predicates.scope import under
from memory.receipts.lanes import rollup

RUNS = 3
WINDOWS = (("", 1), ("", 7), ("", 30), ("user", 30), ("user/7", 30))


def roll_up() -> None:
    started, cpu, counted, batches = time.perf_counter(), time.process_time(), 0, []
    while True:
        before = time.perf_counter()
        if not (size := rollup.count_batch()):
            break
        counted += size
        batches.append(1000 * (time.perf_counter() - before))
    if counted:
        print(
            f"roll-up: {counted:,} receipts in {time.perf_counter() - started:.0f} s "
            f"({time.process_time() - cpu:.0f} s of CPU), {statistics.median(batches):.0f} ms a transaction"
        )


def requests() -> None:
    print(f"{TurnReceipt.objects.count():,} receipts, {LaneHour.objects.count():,} hourly rows")
    api = Client(headers={"Authorization": f"Bearer {create_token('benchmark')[1]}", "Host": "localhost"})
    console = Client(headers={"Host": "localhost"})
    console.force_login(User.objects.get_or_create(username="benchmark")[0])

    print(f"\nMedian of {RUNS}, in ms (CPU)\n")
    print("| spaces | days | GET lanes | lanes page | plain SQL |\n|---|---|---|---|---|")
    for prefix, days in WINDOWS:
        query = f"?space={prefix}&days={days}"
        _check_agreement(_get(api, f"/api/v1/lanes{query}").json(), prefix)
        figures = (
            _median_ms(partial(_get, api, f"/api/v1/lanes{query}")),
            _median_ms(partial(_get, console, f"/lanes/{query}")),
            _median_ms(partial(_plain_sql, prefix, timezone.now() - timedelta(days=days))),
        )
        print(f"| {prefix or 'all'} | {days} | {' | '.join(figures)} |")
    print()
    for path in (
        "/",
        "/receipts/",
        "/receipts/?lane=schedule&outcome=empty&days=7",
        "/receipts/?space=user/7",
    ):
        print(f"{path}: {_median_ms(partial(_get, console, path))} ms")


def _plain_sql(prefix: str, since: datetime) -> dict[str, tuple[int, int]]:
    """Turns and empty turns only: no causes, days or latencies."""
    receipts = TurnReceipt.objects.filter(under(prefix, "space"), created_at__gte=since)
    rows = receipts.values_list("lane").annotate(
        turns=Count("id"), empty=Count("id", filter=Q(memory_chars=0))
    )
    return {lane: (turns, empty) for lane, turns, empty in rows}


def _check_agreement(reply: dict[str, Any], prefix: str) -> None:
    served = {lane["lane"]: (lane["turns"], lane["empty"]) for lane in reply["lanes"]}
    if served != _plain_sql(prefix, datetime.fromisoformat(reply["since"])):
        raise SystemExit("GET lanes and plain SQL disagree.")


def _get(client: Client, path: str) -> Any:
    reply = client.get(path)
    if reply.status_code != 200:
        raise SystemExit(f"{path} answered {reply.status_code}.")
    return reply


def _median_ms(work: Callable[[], object]) -> str:
    """By the clock, and in brackets this process's CPU time, which other work on the machine changes less."""
    clock, cpu = [], []
    for _ in range(RUNS):
        started = time.perf_counter(), time.process_time()
        work()
        clock.append(time.perf_counter() - started[0])
        cpu.append(time.process_time() - started[1])
    return f"{1000 * statistics.median(clock):,.0f} ({1000 * statistics.median(cpu):,.0f})"
