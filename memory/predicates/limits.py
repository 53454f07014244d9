"""The size and shape that any writer's input must have."""

import math
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from django.utils import timezone

from memory.errors import Invalid
from memory.predicates.redaction import clean, clean_name

NAME_LENGTH = 200
LABEL_LENGTH = 100
NOTE_LENGTH = 20_000
MESSAGE_LENGTH = 2_000_000
MESSAGES_PER_CAPTURE = 10_000
NESTING = 64
METADATA_KEYS = 20
METADATA_VALUE_LENGTH = 500
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
LATEST = datetime(2200, 1, 1, tzinfo=UTC)

Metadata = dict[str, str | int | float | bool | None]


def checked_space_name(name: str, field: str = "space") -> str:
    """A space's name is never altered: that could send a write to another space."""
    if not name.strip():
        raise Invalid(field, "must not be empty")
    if len(name) > NAME_LENGTH:
        raise Invalid(field, f"must be at most {NAME_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise Invalid(field, "must not hold control or broken characters")
    if any(part in ("", ".", "..") or part != part.strip() for part in name.split("/")):
        raise Invalid(field, "each part between slashes needs a name, without spaces around it")
    if clean(name) != name:
        raise Invalid(field, "looks like it holds a credential or a private span")
    return name


def checked_prefix(prefix: str, field: str = "prefix") -> str:
    prefix = prefix.rstrip("/")
    return checked_space_name(prefix, field) if prefix else ""


def checked_name(name: str, field: str, length: int = NAME_LENGTH, *, required: bool = True) -> str:
    """A caller's own name for a lane, conversation, slot and so on, as it is stored."""
    if len(name) > length:
        raise Invalid(field, f"must be at most {length} characters")
    if required and not name.strip():
        raise Invalid(field, "must not be empty")
    return clean_name(name)[:length]


def checked_lane(lane: str) -> str:
    return checked_name(lane, "lane", LABEL_LENGTH)


def checked_note_text(text: str) -> str:
    if len(text) > NOTE_LENGTH:
        raise Invalid("text", f"must be at most {NOTE_LENGTH:,} characters; capture longer text as a message")
    if not text.strip():
        raise Invalid("text", "must not be empty")
    return clean(text).strip()


def checked_time(moment: datetime, field: str) -> datetime:
    """A time without a zone is in the installation's."""
    if timezone.is_naive(moment):
        moment = moment.replace(tzinfo=timezone.get_default_timezone())
    if not EARLIEST <= moment <= LATEST:
        raise Invalid(field, f"must be between the years {EARLIEST.year} and {LATEST.year}")
    return moment


def checked_metadata(metadata: Mapping[str, Any] | None, field: str = "metadata") -> Metadata:
    if len(metadata or {}) > METADATA_KEYS:
        raise Invalid(field, f"must have at most {METADATA_KEYS} keys")
    checked: Metadata = {}
    for key, value in (metadata or {}).items():
        key = checked_name(key, f"{field} key", LABEL_LENGTH)
        if isinstance(value, str):
            if len(value) > METADATA_VALUE_LENGTH:
                raise Invalid(f"{field}.{key}", f"must be at most {METADATA_VALUE_LENGTH} characters")
            value = clean_name(value, key=key)
        elif isinstance(value, int | float):
            if abs(value) >= 2**63 or not math.isfinite(value):
                raise Invalid(f"{field}.{key}", "must be a finite number that fits in 64 bits")
        elif value is not None:
            raise Invalid(f"{field}.{key}", "must be a string, number, boolean or null: metadata is flat")
        checked[key] = value
    return dict(sorted(checked.items()))  # SQLite compares JSON as text.


def check_nesting(value: Any, field: str) -> None:
    level = [value]
    for _ in range(NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise Invalid(field, f"must be nested at most {NESTING} levels deep")
