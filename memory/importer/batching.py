"""Routes records to spaces, sends them in bounded batches, and counts what became of each."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from memory.formats.parsed_file import ParsedFile
from memory.formats.records import (
    ExportLine,
    ImportedMessage,
    Json,
    Notice,
    Record,
    RefusedFile,
    Skipped,
    Storable,
    Title,
    Unreadable,
    digest,
)
from memory.importer.fates import Fate, fate_of
from memory.importer.report import ImportReport
from memory.predicates.limits import BATCH_BYTES, ITEMS_PER_BATCH
from memory.projects.spaces import current_space

# Takes a space and items, and answers as `POST import` does.
Send = Callable[[str, list[Json]], Json]

# These rows of an export belong to a memory, and share its fate.
_PARTS_OF_ITEMS = ("link", "origin")
_PLAIN_ID = re.compile(r"[\w@+-][\w.@+-]{0,99}")


@dataclass(frozen=True)
class Routing:
    chosen: str | None  # everything goes here, if it is given
    fallback: str  # for what names no folder, user or space

    def space_of(self, record: Storable) -> str:
        if self.chosen is not None:
            return self.chosen
        if isinstance(record, ExportLine):
            return record.space
        if record.user:
            return _owner_space(record.user)
        return _folder_space(record.folder) or self.fallback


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
        self._file: ParsedFile | None = None

    def take(self, file: ParsedFile, record: Record) -> None:
        self.enter(file)
        if isinstance(record, Skipped):
            self.report.skip(record.cause, file.name, record.line)
        elif isinstance(record, Unreadable):
            self.report.add_unreadable(record.cause, file.name, record.line)
            self.report.totals["cut_short"] += record.rest_lost
        elif isinstance(record, RefusedFile):
            self.report.refuse(record.cause, file.name)
        elif isinstance(record, Notice):
            self.report.notice(f"{file.name}: {record.text}")
            if record.fails:
                self.report.totals["cut_short"] += 1
        else:
            self.queue(self.route(file, record), item_for(record, file), file.name, record.line)

    def route(self, file: ParsedFile, record: Storable) -> str:
        """The record's space, which the report then lists with the record's folder or file."""
        self.enter(file)
        space = self.routing.space_of(record)
        self.report.add_source(getattr(record, "folder", "") or file.name, space)
        return space

    def enter(self, file: ParsedFile, *, counted: bool = False) -> None:
        if file is not self._file and file.format and not counted:
            self.report.formats[file.format] += 1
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
        cause, item = result.get("cause", ""), queued.item
        fate = fate_of(result["outcome"], cause)
        kind = item["row"]["type"] if item["type"] == "row" else item["type"]
        if kind == "title":  # It shares the fate of its conversation's messages.
            return
        if fate is Fate.UNREADABLE:
            self.report.add_unreadable(cause, queued.file, queued.line)
            return
        self.report.taken_from[queued.file] = True
        if fate is Fate.ADDED and cause:
            self.report.notice(f"{queued.file}:{queued.line}: {cause}")
        if fate is Fate.SKIPPED:
            self.report.skip(cause, queued.file, queued.line)
        elif fate is Fate.HELD or kind not in _PARTS_OF_ITEMS:
            self.report.count(space, fate.value, "note" if kind == "waiting" else kind, result.get("size", 0))


def item_for(record: Storable, file: ParsedFile) -> Json:
    if isinstance(record, ExportLine):
        return {"type": "row", "row": record.fields}
    if isinstance(record, Title):
        return {"type": "title", "conversation": record.conversation, "title": record.text}
    if isinstance(record, ImportedMessage):
        place = {"conversation": record.conversation, "lane": file.lane, "forks": file.forks}
        return {"type": "message", **place, **record.for_capture()}
    fields = record._asdict() | {"file": file.followed_as, "folder": "", "user": "", "line": 0}
    return {"type": "note", **{name: value for name, value in fields.items() if value}}


def _owner_space(owner: str) -> str:
    """An id stays one part of the name, and two ids never share a space."""
    kind, _, owner_id = owner.partition("/")
    if _PLAIN_ID.fullmatch(owner_id):
        return owner
    readable = re.sub(r"\W+", "-", owner_id)[:60].strip("-")
    return f"{kind}/{readable}~{digest(owner_id)[:12]}"


@lru_cache(maxsize=4096)
def _folder_space(folder: str) -> str:
    if not folder or not folder.isprintable() or len(folder) > 1024:
        return ""
    # A path from Windows would otherwise be resolved against the folder in which the import runs.
    return current_space(folder if folder.startswith("/") else f"/{folder}")
