"""Compares the store, its index and its mirror with what the writers were promised."""

import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from django.apps import apps
from django.db import connection, transaction
from django.db.models import F

from benchmarks.crashes.writers import MARK, Fate, Write
from memory.exchange import mirror
from memory.extraction import enrolment, ledger
from memory.index import health, open_views
from memory.intake import inbox
from memory.models import Kind, LedgerEntry, Memory, Message, Mirror, Purge, Snapshot, Source, Space, State

# What is wrong, and with what.
Finding = tuple[str, str]


def still_owed() -> list[str]:
    """In the order in which work is handed on, so that none slips between two looks."""
    registered = Mirror.objects.get()
    folder = Path(registered.folder)
    owed = {
        "drop box": bool(_marks_in_files(folder, only=("_inbox.md", "*.claim"))),
        "enrolment": enrolment.unenrolled().exists(),
        "ledger": LedgerEntry.objects.filter(ledger.UNFINISHED, conversation__erased=False).exists(),
        "inbox": inbox.owed().exists(),
        "purge": Purge.objects.exists(),
        "mirror": mirror.is_behind(registered),
        "snapshot": Space.objects.exclude(index_progress__warmed=F("generation")).exists(),
    }
    return [name for name, is_owed in owed.items() if is_owed]


def audit(writes: list[Write], files: Path) -> list[Finding]:
    erased_in_files = sorted(_marks_in_files(files) & _erased(writes))
    return [
        *_tables(writes),
        *(("not erased", f"{mark} is in a file") for mark in erased_in_files),
        *_index(),
        *_mirror(),
        *_database_file(),
    ]


def overlooked_plants(writes: list[Write]) -> list[Finding]:
    """The audit's own test: plant each kind of fault in a transaction that is rolled back."""
    kept = [write for write in writes if write.fate is Fate.ACKNOWLEDGED and write.conversation]
    quote = Memory.objects.filter(kind=Kind.QUOTE, text__in=kept[0].texts.values())[:1]
    own = Memory.objects.filter(id__in=[memory.id for memory in quote])
    plants: dict[str, Callable[[], object]] = {
        "lost": own.delete,
        "doubled": lambda: Memory.objects.bulk_create(Memory(**row | {"id": None}) for row in own.values()),
        "not erased": lambda: own.update(category=min(_erased(writes))),
    }
    overlooked = []
    for kind, plant in plants.items():
        with transaction.atomic():
            plant()
            if kind not in dict(_tables(writes)):
                overlooked.append(("blind audit", f"it overlooked a memory that was planted as {kind}"))
            transaction.set_rollback(True)
    return overlooked


def _tables(writes: list[Write]) -> Iterator[Finding]:
    standing = [write for write in writes if write.fate is not Fate.ERASED]
    yield from _once_each(standing)
    yield from _in_order(standing)
    erased = _erased(writes)
    for model in apps.get_models():
        held = set(re.findall(MARK, repr(list(model._base_manager.values_list())), re.IGNORECASE))
        for mark in sorted(held & erased):
            yield "not erased", f"{mark} is in {model.__name__}"


def _once_each(writes: list[Write]) -> Iterator[Finding]:
    # Notes and facts are counted by their sources: dedup would fold a second promotion into the first.
    said = Source.objects.values_list("memory__space__name", "memory__text")
    quotes = Memory.objects.filter(kind=Kind.QUOTE, state=State.CURRENT)
    found = {
        "message": _counted(Message.objects.values_list("conversation__space__name", "text")),
        "quote": _counted(quotes.values_list("space__name", "text")),
        "fact": _counted(said.filter(memory__kind=Kind.FACT, memory__state=State.CURRENT)),
        "note": _counted(said.filter(memory__kind=Kind.NOTE, memory__state=State.CURRENT)),
        "slot value": _counted(said.exclude(memory__slot="")),
    }
    for write in writes:
        # The stand-in makes one fact of each message.
        forms = (
            ("message", "quote", "fact") if write.conversation else ["slot value" if write.slot else "note"]
        )
        counts = {(form, mark): found[form][write.space, mark] for form in forms for mark in write.texts}
        if write.fate is Fate.ACKNOWLEDGED or any(counts.values()):
            for (form, mark), count in counts.items():
                if count != 1:
                    yield "doubled" if count else "lost", f"{mark} ({write.fate}): {count} times as a {form}"


def _in_order(writes: list[Write]) -> Iterator[Finding]:
    told: dict[str, list[str]] = defaultdict(list)
    last_values = {}
    for write in writes:
        if write.conversation and write.fate is Fate.ACKNOWLEDGED:
            told[write.conversation] += write.texts.values()
        elif write.slot:
            last_values[write.space, write.slot] = list(write.texts.values())
    for name, texts in told.items():
        stored = Message.objects.filter(conversation__name=name).order_by("position")
        if [message.text for message in stored[: len(texts)]] != texts:
            yield "out of order", f"the messages of {name}"
    for (space, slot), texts in last_values.items():
        current = Memory.objects.filter(space__name=space, slot=slot, state=State.CURRENT)
        if [memory.text for memory in current] != texts:
            yield "out of order", f"{slot} of {space} does not hold its last value"


def _index() -> Iterator[Finding]:
    if not Snapshot.objects.exists():
        yield "index", "no snapshot is there to compare"
    for space in Space.objects.all():
        # This builds each row anew from the database, and compares its columns, terms and vectors.
        for problem in health.check(space):
            yield "index", f"{space.name}: {problem.message}"
        served = open_views.view_of(space)
        current = Memory.objects.filter(space=space, state=State.CURRENT).order_by("id")
        if sorted(served.id[served.alive & served.current]) != list(current.values_list("id", flat=True)):
            yield "index", f"{space.name}: its snapshot and tail do not hold the current memories"


def _mirror() -> Iterator[Finding]:
    afresh = mirror.write(Mirror.objects.get())
    for difference in (*afresh.changed, *afresh.removed, *afresh.problems):
        yield "mirror", f"writing it afresh gave: {difference}"


def _database_file() -> Iterator[Finding]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check")
            yield from (("database", line) for (line,) in cursor.fetchall() if line != "ok")


def _erased(writes: list[Write]) -> set[str]:
    return {mark for write in writes if write.fate is Fate.ERASED for mark in write.texts}


def _counted(rows: Iterable[tuple[str, str]]) -> Counter[tuple[str, str]]:
    return Counter((space, mark) for space, text in rows for mark in re.findall(MARK, text))


def _marks_in_files(folder: Path, only: Iterable[str] = ()) -> set[str]:
    # In another process: closing a database's file here would drop the locks that SQLite holds on it.
    pattern = MARK.replace(r"\d", "[0-9]")
    command = ["grep", "-rahoE", *(f"--include={name}" for name in only), pattern, str(folder)]
    return set(subprocess.run(command, capture_output=True, text=True).stdout.split())
