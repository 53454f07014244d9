"""Questions as a YAML or JSON file holds them."""

import json
from typing import Any

import yaml

from memory.errors import Invalid
from memory.formats.records import FormatError
from memory.formats.text import decode
from memory.predicates.limits import WATCH_FILE_BYTES, WATCH_QUESTIONS
from memory.watch.questions import Wanted

FIELDS = {"ask": str, "memory": int, "slot": str, "text": str}


def parse(content: bytes) -> list[Wanted]:
    """A list of questions, or a mapping with such a list under `questions`."""
    if len(content) > WATCH_FILE_BYTES:
        raise Invalid("file", f"must be at most {WATCH_FILE_BYTES >> 20} MB")
    try:
        document = _document(content)
    except FormatError as error:
        raise Invalid("file", str(error)) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = getattr(error, "problem_mark", None)
        where = f" (line {place.line + 1})" if place else ""
        raise Invalid("file", f"is neither YAML nor JSON{where}") from None
    entries = document.get("questions") if isinstance(document, dict) else document
    if not isinstance(entries, list) or not 1 <= len(entries) <= WATCH_QUESTIONS:
        raise Invalid("file", f"must hold a list of 1 to {WATCH_QUESTIONS} questions")
    return [_wanted(entry, f"question {number}") for number, entry in enumerate(entries, 1)]


def _document(content: bytes) -> Any:
    text = decode(content)
    if "\ufffd" in text and "\ufffd".encode() not in content:
        raise ValueError("some bytes stand for no character")
    # YAML is not quite a superset: it refuses JSON that is indented with tabs.
    try:
        return json.loads(text)
    except ValueError:
        return yaml.safe_load(text)


def _wanted(entry: Any, label: str) -> Wanted:
    if not isinstance(entry, dict) or "ask" not in entry:
        raise Invalid(label, "must be a mapping with `ask`, and with `memory`, `slot` or `text`")
    for name, value in entry.items():
        if name not in FIELDS:
            raise Invalid(label, f"{name!r} is not a field; the fields are {', '.join(FIELDS)}")
        if type(value) is not FIELDS[name]:
            kind = "a memory's id" if name == "memory" else "text: put it in quotes"
            raise Invalid(label, f"{name} must be {kind}")
    return Wanted(**entry)
