"""The doctor's checks of an open store."""

import fcntl
import shutil
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Max, Sum
from django.utils import timezone

from memory.embedding import embedder, reranker
from memory.exchange.backup_sqlite import find_damage
from memory.health import findings, forgetting, pipeline, stored_secrets
from memory.health.finding import Check, Finding, Severity
from memory.index import health
from memory.jobs import heartbeats
from memory.llm.health import model_health
from memory.models import DailyLog, Space
from memory.receipts.lanes.report import report
from memory.sample.mark import sample_space
from memory.watch import switch
from memory.wording import counted

LITTLE_DISK = 500 * 2**20
LOOPBACK = ("localhost", "127.0.0.1", "::1")
PRIVATE_FILES = ("", "token", "secret-key")
# Workers finish some job far more often than this, so the doctor need not wait for one to count as stopped.
QUIET_WORKERS = timedelta(seconds=90)
STARTING_SECONDS = 20
RESTORE = "Stop the server, copy the file aside, and use `holdfast restore`."
START_RECEIPTS_AFRESH = (
    "It holds no memories. Stop the server and move it away, with its -wal and -shm files: a new one is made."
)

# What a check looked at, and what it found.
Looked = tuple[str, Iterable[Finding]]


def checkup(*, repair: bool, secrets: bool = True) -> Iterator[Check]:
    yield _settings()
    yield (database := _database())
    yield _models()
    later = {
        "workers": _workers,
        "index": lambda: _index(repair),
        "ceiling": _ceiling,
        "lanes": _lanes,
        "extraction": _extraction,
        "watch": _watch,
        "secrets": _secrets,
    }
    for name, check in later.items():
        if database.status == Severity.PROBLEM:
            yield Check(name, "not checked, because the database is damaged", ran=False)
        elif name == "secrets" and not secrets:
            yield Check(name, "not looked for, as you asked", ran=False)
        else:
            summary, found = check()
            yield Check(name, summary, _sample_as_notes(found))


def _settings() -> Check:
    options, found = settings.HOLDFAST, []
    for path in (options.home / name for name in PRIVATE_FILES):
        if path.exists() and path.stat().st_mode & 0o077:
            sentence = f"Other users of this machine have access to {path}."
            found.append(Finding("permissions", Severity.WARNING, sentence, f"Run `chmod go= {path}`."))
    if options.public_url.startswith("http://") and urlsplit(options.public_url).hostname not in LOOPBACK:
        sentence = "The public address is http://, so tokens cross the network in the clear."
        found.append(Finding("no-tls", Severity.WARNING, sentence, "Put Holdfast behind a TLS proxy."))
    if (free := shutil.disk_usage(options.home).free) < LITTLE_DISK:
        sentence = f"The disk of {options.home} has {free / 2**20:,.0f} MB free."
        found.append(Finding("disk", Severity.WARNING, sentence, "Make room: on a full disk, writes fail."))
    return Check("settings", f"home {options.home}, time zone {options.time_zone}", tuple(found))


def _database() -> Check:
    found = []
    for alias in connections:
        path = connections[alias].settings_dict["NAME"]
        if connections[alias].vendor == "sqlite" and (damage := find_damage(path)):
            sentence = f"{path} is damaged: {damage}"
            advice = RESTORE if alias == DEFAULT_DB_ALIAS else START_RECEIPTS_AFRESH
            found.append(Finding(f"database:{alias}", Severity.PROBLEM, sentence, advice))
    return Check("database", f"{connections['default'].display_name}, at this version's schema", tuple(found))


def _models() -> Check:
    summary = f"embedder {embedder.status().name or 'none'}, reranker {reranker.status().name or 'none'}"
    return Check("models", summary, tuple(findings.of_models()))


def _workers() -> Looked:
    # `holdfast up` answers requests a moment before its jobs have all had their first round.
    deadline = time.monotonic() + STARTING_SECONDS
    while _embedded_server_runs() and _workers_look_stopped() and time.monotonic() < deadline:
        time.sleep(0.25)
    beats = heartbeats()
    found = [*pipeline.of_jobs(), *pipeline.of_inbox(), *forgetting.findings(), *findings.of_mirrors()]
    if not beats:
        return "none has run", [replace(each, severity=Severity.PROBLEM) for each in found]
    if (_workers_look_stopped() or _embedded_server_runs() is False) and not any(b.stopped for b in beats):
        found.append(Finding("jobs", Severity.PROBLEM, "No worker is running.", pipeline.START_WORKERS))
    quiet = timezone.now() - max(beat.finished_at for beat in beats)
    return f"{counted(len(beats), 'job')}, the latest finished {quiet.total_seconds():,.0f} s ago", found


def _workers_look_stopped() -> bool:
    beats, lately = heartbeats(), timezone.now() - QUIET_WORKERS
    return any(beat.stopped for beat in beats) or not any(beat.finished_at > lately for beat in beats)


def _embedded_server_runs() -> bool | None:
    """None in a deployment. `holdfast up` holds this lock for as long as it runs."""
    path = settings.HOLDFAST.home / "server.lock"
    if settings.HOLDFAST.redis_url or not path.exists():
        return None
    with path.open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _index(repair: bool) -> Looked:
    found = []
    spaces = list(Space.objects.order_by("name"))
    for space in spaces:
        for problem in health.check(space, repair=repair):
            sentence = f"In “{space.name}”: {problem.message}"
            if problem.repaired:
                found.append(Finding(problem.code, Severity.NOTE, sentence, "Repaired.", space=space.name))
            else:
                advice = (
                    "The repair did not finish: run it again." if repair else "`holdfast doctor` repairs it."
                )
                found.append(Finding(problem.code, Severity.PROBLEM, sentence, advice, space=space.name))
        if misfit := health.suitability(space):
            found.append(
                Finding("language", Severity.WARNING, f"In “{space.name}”: {misfit}", "", space=space.name)
            )
    return f"{counted(len(spaces), 'space')} compared with the database", found


def _ceiling() -> Looked:
    logs = DailyLog.objects.filter(space__erased=False).values_list("space__name", "day")
    days = list(logs.annotate(total=Sum("size"), allowed=Max("ceiling")).order_by("day"))
    advice = "A writer got past the ceiling, which should be impossible. Please report it."
    found = [
        Finding(
            "past-ceiling",
            Severity.PROBLEM,
            f"On {day}, “{name}” took in {total:,} bytes, past its ceiling of {allowed:,}.",
            advice,
            space=name,
        )
        for name, day, total, allowed in days
        if total > allowed
    ]
    return f"{counted(len(days), 'daily log')} checked", [*found, *pipeline.of_ceilings()]


def _lanes() -> Looked:
    lanes = report("", findings.LANE_DAYS).lanes
    return f"{counted(len(lanes), 'lane')} with turns in {findings.LANE_DAYS} days", findings.of_lanes()


def _extraction() -> Looked:
    state = model_health()
    return f"{state.model}: {state.headline}" if state.model else state.headline, findings.of_extraction()


def _watch() -> Looked:
    watched = switch.switched_on().count()
    found = [*findings.of_watches(), *findings.of_webhook()]
    if not watched:
        advice = "`holdfast watch on --space NAME` starts a watch."
        found.append(Finding("no-watch", Severity.NOTE, "Worse recall would go unnoticed.", advice))
    return f"{counted(watched, 'space')} watched", found


def _secrets() -> Looked:
    return "stored text compared with today's redaction", stored_secrets.look()


def _sample_as_notes(found: Iterable[Finding]) -> tuple[Finding, ...]:
    """The sample's starved lane is staged, and no fault of the installation."""
    sample = sample_space()
    return tuple(
        replace(each, severity=Severity.NOTE)
        if sample and each.space == sample.name and each.key.startswith("lane-")
        else each
        for each in found
    )
