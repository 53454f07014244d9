"""Cuts erased text out of one message or draft. Nothing is saved here."""

import re
from typing import Any

from memory.intake.fingerprints import Fingerprints, without, words_left
from memory.models import Message
from memory.predicates.admission import CUT_MARK, RefusalCause, own_words

# Between the entries of a block, also where a tool's result holds it as JSON. An indented line goes on with one.
_BETWEEN_ENTRIES = re.compile(r'((?:\n|\\n)(?!  )|</?holdfast-memory>|", ?"|": ?")')
_LABEL = re.compile(r"^[->] [^:\n]{1,100}: ")
_NOT_WORDS = frozenset({"type", "id", "tool_use_id", "signature", "media_type"})


def cut_message(message: Message, erased: Fingerprints, spoken: Fingerprints) -> bool:
    """Whether it changed. `erased` goes from recalled blocks and tools' traffic, `spoken` from its own words."""
    before = message.text, message.blocks
    message.text = _said_without(message.text, erased, spoken)
    if message.blocks:
        message.blocks = [
            block | {"text": _said_without(block["text"], erased, spoken)}
            if block["type"] == "text"
            else _traffic_without(block, erased)
            for block in message.blocks
        ]
    return (message.text, message.blocks) != before


def cut_statement(text: str, erased: Fingerprints) -> str:
    """A note or fact without the erased texts that it holds. Only the mark is left of one that says no more."""
    return rest_of(without(text, spans)) if (spans := erased.whole_spans(text)) else text


def rest_of(cut: str) -> str:
    """A lead-in such as "Remember this:" is not worth keeping."""
    return cut if words_left(cut) > 2 else CUT_MARK


def _said_without(text: str, erased: Fingerprints, spoken: Fingerprints) -> str:
    words, injected = own_words(text)
    if injected:
        text = _entries_without(text, erased, sparing=words)
    return without(text, spoken.spans(text))


def _traffic_without(value: Any, erased: Fingerprints) -> Any:
    if isinstance(value, str):
        injected = own_words(value)[1]
        if injected and injected.cause == RefusalCause.RECALLED_BLOCK:
            value = _entries_without(value, erased)
        return without(value, erased.spans(value))
    if isinstance(value, list):
        return [_traffic_without(item, erased) for item in value]
    if isinstance(value, dict) and value.get("type") != "base64":
        kept = {
            key: item if key in _NOT_WORDS else _traffic_without(item, erased) for key, item in value.items()
        }
        if kept.get("thinking") != value.get("thinking"):
            kept.pop("signature", None)  # It signed other words.
        return kept
    return value


def _entries_without(text: str, erased: Fingerprints, sparing: str = "") -> str:
    """A block may show any part of a memory, so an entry goes whole if it repeats a phrase of one."""
    parts = _BETWEEN_ENTRIES.split(text)
    for index in range(0, len(parts), 2):
        said = _LABEL.sub("", parts[index])
        if erased.is_repeated_in(said) and parts[index].strip() not in sparing:
            parts[index] = parts[index].removesuffix(said) + CUT_MARK
    return "".join(parts)
