"""Dumps of mem0's memories, open source or hosted."""

from collections.abc import Iterator

from memory.formats import mcp_memory
from memory.formats.dates import machine_time
from memory.formats.json_stream import Entries
from memory.formats.json_values import flat, identifier, mapping, sequence, string
from memory.formats.records import Json, Note, Notice, Record, Skipped, Unreadable, digest
from memory.formats.text import tidy

_DEFAULT_PAGE = 20
_OWNERS = {"user": ("user_id", "userId"), "agent": ("agent_id", "agentId")}


def recognises(entry: Json) -> bool:
    return isinstance(entry.get("memory"), str) or {"data", "hash"} <= mapping(entry.get("payload")).keys()


def read(entries: Entries) -> Iterator[Record]:
    count = 0
    owners: set[str] = set()
    for line, entry in entries:
        if isinstance(entry, Unreadable):
            yield entry
        elif "relationship" in entry:
            yield _relation(entry, line, owners)
        else:
            count += 1
            record = _memory(mapping(entry.get("payload")) | entry, line)
            if isinstance(record, Note) and len(owners) < 2:
                owners.add(record.user)
            yield record
    if count == _DEFAULT_PAGE:
        yield Notice(
            "exactly 20 memories, which is where mem0's get_all() stops by default: it may hold more"
        )


def _memory(item: Json, line: int) -> Record:
    text = tidy(string(item.get("memory")) or string(item.get("data"))).strip()
    if not text:
        return Unreadable('an item without "memory"', line)
    if item.get("replaced_by") or item.get("lifecycle_state") in ("deleted", "superseded", "merged"):
        return Skipped("replaced or deleted in mem0", line)
    ids = {kind: identifier(item.get(snake) or item.get(camel)) for kind, (snake, camel) in _OWNERS.items()}
    times = (item.get(key) for key in ("updated_at", "updatedAt", "created_at", "createdAt"))
    item_id = identifier(item.get("id"))
    return Note(
        text,
        origin=f"mem0:{digest(item_id, ids, text)}",
        at=next(filter(None, map(machine_time, times)), None),
        category=next(map(string, sequence(item.get("categories"))), ""),
        metadata={f"{kind}_id": value for kind, value in ids.items() if value} | flat(item.get("metadata")),
        expires_at=machine_time(item.get("expiration_date")),
        # mem0 edits a memory in place, so a later dump revises it. Only a UUID is known to be its alone.
        slot=f"mem0.{item_id}" if len(item_id) == 36 else "",
        user=next((f"{kind}/{value}" for kind, value in ids.items() if value), ""),
        line=line,
    )


def _relation(entry: Json, line: int, owners: set[str]) -> Record:
    if len(owners) > 1:
        return Skipped("relations that do not say which user they belong to", line)
    target = entry.get("target") or entry.get("destination")
    record = mcp_memory.relation(entry.get("source"), entry["relationship"], target, line)
    return record._replace(user=next(iter(owners), "")) if isinstance(record, Note) else record
