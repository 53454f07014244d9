"""Sends records to a store in bounded batches, and keeps count of what became of each."""

import json
from collections.abc import Callable
from typing import NamedTuple

from memory.formats.records import (
    ExportLine,
    ImportedMessage,
    Json,
    Note,
    Notice,
    Record,
    Skipped,
    Unreadable,
)
from memory.importer.files import File
from memory.importer.report import ImportReport
from memory.importer.routing import Routing
from memory.predicates.limits import BATCH_BYTES, ITEMS_PER_BATCH

# Takes a space and items, and answers as `POST import` does.
Send = Callable[[str, list[Json]], Json]


class Rejected(Exception):
    """The store turned a whole batch down for what it holds, or for where it should go."""

    def __init__(self, cause: str, *, divisible: bool) -> None:
        super().__init__(cause)
        self.divisible = divisible


class _Queued(NamedTuple):
    item: Json
    file: str
    line: int


class Importer:
    def __init__(self, send: Send, routing: Routing, report: ImportReport) -> None:
        self.routing = routing
        self.report = report
        self._send = send
        self._queues: dict[str, list[_Queued]] = {}
        self._items = self._bytes = 0
        self._file: File | None = None

    def take(self, file: File, record: Record) -> None:
        self.enter(file)
        if isinstance(record, Skipped):
            self.report.skip(record.cause, file.name, record.line)
        elif isinstance(record, Unreadable):
            self.report.flaw(record.cause, file.name, record.line)
            self.report.totals["cut_short"] += record.rest_lost
        elif isinstance(record, Notice):
            self.report.notice(f"{file.name}: {record.text}")
        else:
            space = self.routing.space_of(record)
            self.report.map(getattr(record, "folder", "") or file.name, space)
            self.queue(space, item_for(record, file), file.name, record.line)

    def enter(self, file: File, *, counted: bool = False) -> None:
        if file is not self._file and file.reading.format and not counted:
            self.report.formats[file.reading.format] += 1
        self._file = file

    def queue(self, space: str, item: Json, file: str, line: int) -> None:
        self._queues.setdefault(space, []).append(_Queued(item, file, line))
        self._items += 1
        self._bytes += len(json.dumps(item))
        if self._items >= ITEMS_PER_BATCH or self._bytes >= BATCH_BYTES:
            self.drain()

    def drain(self) -> None:
        queues, self._queues = self._queues, {}
        self._items = self._bytes = 0
        for space, batch in queues.items():
            self._deliver(space, batch)

    def _deliver(self, space: str, batch: list[_Queued]) -> None:
        if self.report.spaces.get(space, {}).get("held"):
            # The later rows of an export refer to the earlier ones.
            for queued in batch:
                if queued.item["type"] == "row":
                    self._count(space, queued, {"outcome": "held"})
            batch = [queued for queued in batch if queued.item["type"] != "row"]
        try:
            reply = self._send(space, [queued.item for queued in batch]) if batch else {"results": []}
        except Rejected as error:
            if error.divisible and len(batch) > 1:
                self._deliver(space, batch[: len(batch) // 2])
                self._deliver(space, batch[len(batch) // 2 :])
                return
            reply = {"results": [{"outcome": "invalid", "cause": str(error)}] * len(batch)}
        if "room" in reply:
            self.report.spaces.setdefault(space, {}).setdefault("room", reply["room"])
        for queued, result in zip(batch, reply["results"], strict=True):
            self._count(space, queued, result)

    def _count(self, space: str, queued: _Queued, result: Json) -> None:
        outcome, item = result["outcome"], queued.item
        kind = item["row"]["type"] if item["type"] == "row" else item["type"]
        if outcome == "invalid":
            self.report.flaw(result["cause"], queued.file, queued.line)
            return
        self.report.taken_from[queued.file] = True
        if outcome == "added" and result.get("cause"):
            self.report.notice(f"{queued.file}:{queued.line}: {result['cause']}")
        if outcome == "skipped":
            self.report.skip(result["cause"], queued.file, queued.line)
        elif outcome == "held" or kind not in ("link", "origin"):
            self.report.count(
                space, outcome, "waiting entry" if kind == "waiting" else kind, result.get("size", 0)
            )


def item_for(record: ImportedMessage | Note | ExportLine, file: File) -> Json:
    if isinstance(record, ExportLine):
        return {"type": "row", "row": record.fields}
    if isinstance(record, ImportedMessage):
        place = {"conversation": record.conversation, "lane": file.reading.lane, "forks": file.reading.forks}
        return {"type": "message", **place, **record.for_capture()}
    fields = record._asdict() | {"file": file.followed_as, "folder": "", "user": "", "line": 0}
    return {"type": "note", **{name: value for name, value in fields.items() if value}}
