"""The only hand-written queries: those of every capture and recall, which the ORM takes longer to build than to run.

`python -m benchmarks.speed.queries` times each beside its ORM form.
"""

import json
from collections.abc import Sequence, Sized
from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID

from django.db import connections

from memory.db import receipts_alias
from memory.models import Space

Rows = list[tuple[Any, ...]]

MEMORY_COLUMNS = (
    "m.id, m.space_id, s.name, m.kind, m.text, m.category, m.role, m.speaker, COALESCE(c.name, ''), m.metadata, "
    "m.at, m.first_at, m.recorded_at, m.pinned, m.slot, m.standing, m.standing_spans, "
    "m.conversation_id, m.position, m.part"
)


def token_rights(digest: str) -> Rows:
    columns = "id, name, owner, prefix, read_only, erases, exports, admin, expires_at"
    return _run(f"SELECT {columns} FROM memory_token WHERE digest = %s", [digest])


def spaces_named(names: Sequence[str], *, lock: bool = False) -> list[Space]:
    """Without `created_at`, which is loaded if it is asked for."""
    columns = ("id", "name", "uid", "generation")
    query = f"SELECT {', '.join(columns)} FROM memory_space WHERE NOT erased AND name IN {_marks(names)}"
    if lock and connections["default"].features.has_select_for_update:
        query += " FOR NO KEY UPDATE"
    return [
        Space.from_db("default", columns, (id_, name, UUID(str(uid)), generation))
        for id_, name, uid, generation in _run(query, names)
    ]


def name_after(former_name: str) -> str | None:
    """What the space that had this name is called now."""
    query = """
        SELECT s.name FROM memory_formername f JOIN memory_space s ON s.id = f.space_id
        WHERE f.name = %s AND NOT s.erased
    """
    return next((str(name) for (name,) in _run(query, [former_name])), None)


def add_captured(space_id: int, day: date, size: int) -> int:
    """Returns the day's sum."""
    query = """
        UPDATE memory_space
        SET captured_size = %s + CASE WHEN captured_on = %s THEN captured_size ELSE 0 END, captured_on = %s
        WHERE id = %s RETURNING captured_size
    """
    stored_day = connections["default"].ops.adapt_datefield_value(day)
    return int(_run(query, [size, stored_day, stored_day, space_id])[0][0])


def stored_message_ids(conversation_id: int, external_ids: Sequence[str]) -> set[str]:
    query = "SELECT external_id FROM memory_message WHERE conversation_id = %s AND external_id IN "
    query += _marks(external_ids)
    return {external_id for (external_id,) in _run(query, [conversation_id, *external_ids])}


def has_profiles(prefixes: Sequence[str]) -> bool:
    return bool(
        _run(f"SELECT 1 FROM memory_definedprofile WHERE prefix IN {_marks(prefixes)} LIMIT 1", prefixes)
    )


def pending_entries(spaces: Sequence[str], at_most: int) -> int:
    owed = f"""
        SELECT 1 FROM memory_inboxentry e JOIN memory_space s ON s.id = e.space_id
        WHERE e.done_at IS NULL AND s.name IN {_marks(spaces)} LIMIT %s
    """
    return int(_run(f"SELECT COUNT(*) FROM ({owed}) owed", [*spaces, at_most])[0][0])


def conversation_length(space: str, conversation: str) -> Rows:
    """Its id and how many messages it has."""
    query = """
        SELECT c.id, c.message_count FROM memory_conversation c JOIN memory_space s ON s.id = c.space_id
        WHERE s.name = %s AND c.name = %s
    """
    return _run(query, [space, conversation])


def unerased_memories(memory_ids: Sequence[int]) -> Rows:
    """MEMORY_COLUMNS, with metadata as JSON text, and times that need `aware`."""
    query = f"""
        SELECT {MEMORY_COLUMNS} FROM memory_memory m JOIN memory_space s ON s.id = m.space_id
        LEFT JOIN memory_conversation c ON c.id = m.conversation_id
        WHERE m.state <> 'erased' AND m.id IN {_marks(memory_ids)}
    """
    return _run(query, memory_ids)


def last_reset(space: str, conversation: str) -> Rows:
    query = "SELECT after_receipt, after_position FROM context_resets WHERE space = %s AND conversation = %s"
    return _run(query, [space, conversation], receipts_alias())


def memories_given(space: str, conversation: str, after_receipt: int) -> list[int]:
    query = """
        SELECT u.memory_id FROM turn_receipts t JOIN memory_uses u ON u.receipt_id = t.id
        WHERE t.space = %s AND t.conversation = %s AND t.id > %s
    """
    return [memory_id for (memory_id,) in _run(query, [space, conversation, after_receipt], receipts_alias())]


def receipts_of_turn(turn_key: str) -> list[int]:
    rows = _run("SELECT id FROM turn_receipts WHERE turn_key = %s", [turn_key], receipts_alias())
    return [receipt_id for (receipt_id,) in rows]


def insert_receipt(columns: dict[str, Any]) -> int | None:
    """None if the turn has a receipt already."""
    stored = {
        name: json.dumps(value) if isinstance(value, dict | list) else value
        for name, value in columns.items()
    }
    stored["digests"] = stored.pop("derived", None)
    stored["created_at"] = connections[receipts_alias()].ops.adapt_datetimefield_value(columns["created_at"])
    insert = f"INSERT INTO turn_receipts ({', '.join(stored)}) VALUES {_marks(stored)}"
    insert += " ON CONFLICT DO NOTHING RETURNING id"
    return next((int(made) for (made,) in _run(insert, list(stored.values()), receipts_alias())), None)


def insert_uses(receipt_id: int, given: Sequence[tuple[int, int]]) -> None:
    """`given` are pairs of a space's id and a memory's."""
    insert = "INSERT INTO memory_uses (receipt_id, space_id, memory_id) VALUES " + ", ".join(
        ["(%s, %s, %s)"] * len(given)
    )
    _run(insert, [value for pair in given for value in (receipt_id, *pair)], receipts_alias())


def aware(moment: datetime) -> datetime:
    """SQLite hands back UTC without a zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _run(query: str, parameters: Sequence[Any], using: str = "default") -> Rows:
    with connections[using].cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall()) if cursor.description else []


def _marks(values: Sized) -> str:
    return f"({', '.join(['%s'] * len(values))})"
