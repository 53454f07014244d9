"""Typed access to JSON of unknown shape: a value of another type counts as empty."""

import json
from datetime import datetime

from memory.formats.records import Json, Unreadable

TOO_DEEP = "JSON that is nested too deeply or holds too long a number"


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def identifier(value: object) -> str:
    """Ids are strings in some dumps and numbers in others."""
    if isinstance(value, float) and value.is_integer():  # As data frames write a column with gaps.
        value = int(value)
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def mappings(value: object) -> list[Json]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def iso_time(value: object) -> str | None:
    """An ISO 8601 time as machines write it, or None."""
    try:
        return datetime.fromisoformat(string(value)).isoformat()
    except ValueError:
        return None


def not_json(error: json.JSONDecodeError) -> str:
    return f"not JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}"


def json_line(line: str, number: int) -> Json | Unreadable:
    try:
        value = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        unfinished = not line.endswith(("\n", "\r"))
        return Unreadable("the last line is half-written" if unfinished else not_json(error), number)
    except (RecursionError, ValueError):
        return Unreadable(TOO_DEEP, number)
    return value if isinstance(value, dict) else Unreadable("not a JSON object", number)


def flat(value: object, *, sort_keys: bool = True) -> Json:
    """Another tool's metadata as a flat map: lists and maps become JSON text."""
    return {
        key: json.dumps(item, ensure_ascii=False, sort_keys=sort_keys)
        if isinstance(item, list | dict)
        else item
        for key, item in mapping(value).items()
        if item is not None
    }
