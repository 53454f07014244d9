"""Checks the size and shape of any caller's input, and gives it back as it may be stored."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sized
from datetime import datetime, time
from typing import Any

from django.utils import timezone

from memory.errors import Invalid, TooLarge
from memory.predicates.limits import (
    EARLIEST,
    ITEMS_PER_LIST,
    LABEL_LENGTH,
    LATEST,
    MESSAGE_LENGTH,
    METADATA_KEYS,
    METADATA_VALUE_LENGTH,
    NAME_LENGTH,
    NESTING,
    QUESTION_LENGTH,
    QUESTIONS_PER_MEMORY,
    TEXT_LENGTHS,
    is_valid_time,
)
from memory.predicates.redaction import REDACTED, clean, clean_name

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
    if clean_name(name) != name:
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


def checked_text(text: str, kind: str = "note") -> str:
    """The text of a note, fact or quote, as it may be stored."""
    longest = TEXT_LENGTHS[kind]
    # A mark can be longer than the secret it hides, and a text that was allowed once must stay so.
    if len(text) - text.count(REDACTED) * (len(REDACTED) - 1) > longest:
        raise Invalid("text", f"must be at most {longest:,} characters; capture longer text as a message")
    if not text.strip():
        raise Invalid("text", "must not be empty")
    # Of a wholly private text a mark is left, which admission refuses with its cause.
    return clean(text).strip() or REDACTED


def checked_questions(questions: Iterable[str]) -> tuple[str, ...]:
    """They only help to find a memory, so what is past the limits is dropped and not refused."""
    tidy = (" ".join(clean(question).split())[:QUESTION_LENGTH] for question in questions)
    return tuple(filter(None, dict.fromkeys(tidy)))[:QUESTIONS_PER_MEMORY]


def checked_time(moment: datetime, field: str) -> datetime:
    """A time without a zone is in the installation's."""
    if timezone.is_naive(moment):
        moment = moment.replace(tzinfo=timezone.get_default_timezone())
    if not is_valid_time(moment):
        raise Invalid(field, f"must be between the years {EARLIEST.year} and {LATEST.year}")
    return moment


def as_upper_bound(given: Any) -> Any:
    """Before it is parsed: "until 2026-03-15" includes that day."""
    is_a_day = isinstance(given, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", given.strip())
    return f"{given.strip()}T{time.max}" if is_a_day else given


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


def check_count(items: Sized, field: str) -> None:
    if len(items) > ITEMS_PER_LIST:
        raise TooLarge(f"{field}: must be at most {ITEMS_PER_LIST:,} in one request")


def check_message_length(length: int, field: str) -> None:
    if length > MESSAGE_LENGTH:
        raise TooLarge(f"{field}: its text must be at most {MESSAGE_LENGTH:,} characters")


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
