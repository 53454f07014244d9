"""What is removed from text before anything is stored or logged: credentials, private spans, broken characters."""

import hashlib
import json
import math
import re
from collections.abc import Callable
from typing import Any

from memory.predicates.private_spans import has_closing_tag, without_private_spans
from memory.predicates.secrets.labelled import is_secret_field, labelled_secrets
from memory.predicates.secrets.shapes import KEY_EDGE, shaped_secrets

REDACTED = "[redacted]"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Only the API can read or check these, and a changed byte makes it refuse the block.
_OPAQUE = {("thinking", "signature"), ("redacted_thinking", "data"), ("base64", "data")}

Mark = Callable[[str], str]


def clean(text: str) -> str:
    """The text as it may be stored."""
    return _without_credentials(without_private_spans(_storable(text))[0], lambda secret: REDACTED)


def secrets_in(text: str) -> list[str]:
    """The credentials that `clean` would replace."""
    return [text[start:end] for start, end in _secret_spans(text)]


def clean_name(name: str, key: str = "") -> str:
    """Like `clean`, but names that differ only in a secret stay different.

    Names are often random by design, so a word such as "key" does not make one a secret.
    """
    storable = _storable(name)
    if is_secret_field(key, storable, surely_labelled=True):
        return _fingerprint(storable)
    public = without_private_spans(storable)[0]
    cleaned = _without_credentials(public, _fingerprint, surely_labelled=True)
    return cleaned + ("" if public == storable else _fingerprint(storable))


def clean_blocks(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Content blocks as they may be stored. A private span may run from one text block into the next."""
    cleaned, depth = [], 0
    texts = {
        number: _storable(block["text"])
        for number, block in enumerate(blocks)
        if block.get("type") == "text" and isinstance(block.get("text"), str)
    }
    last_closing = max((number for number, text in texts.items() if has_closing_tag(text)), default=0)
    for number, block in enumerate(blocks):
        if number in texts:
            text, depth = without_private_spans(texts[number], depth, closes_later=number < last_closing)
            block = block | {"text": text}
        stored = clean_json(block)
        if block.get("type") == "thinking" and stored.get("thinking") != block.get("thinking"):
            stored.pop("signature", None)  # It signed other words.
        cleaned.append(stored)
    return cleaned


def clean_json(value: Any, key: str = "") -> Any:
    if isinstance(value, str):
        return REDACTED if is_secret_field(key, value) else clean(value)
    if isinstance(value, list):
        return [clean_json(item, key) for item in value]
    if isinstance(value, dict):
        kind = str(value.get("type"))
        return {
            clean_name(name): _storable(item)
            if (kind, name) in _OPAQUE and isinstance(item, str) and not re.search(r"[^\w+/=\r\n-]", item)
            else clean_json(item, name)
            for name, item in value.items()
        }
    return None if isinstance(value, float) and not math.isfinite(value) else value


def without_surrogates(value: Any) -> Any:
    """JSON can spell half an emoji, as when a client cuts a text. Validation would refuse the whole string."""
    written = json.dumps(value, ensure_ascii=False)
    return value if written.isascii() or not _UNSTORABLE.search(written) else json.loads(_storable(written))


def depth_after(line: str, depth: int) -> int:
    """How many private spans and keys are open at the line's end. Whoever splits a text must not do it there."""
    depth = without_private_spans(line, depth)[1]
    for edge in KEY_EDGE.findall(line):
        depth = depth + 1 if edge == "BEGIN" else max(depth - 1, 0)
    return depth


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no lone surrogate."""
    return _UNSTORABLE.sub("\ufffd", text)


def _secret_spans(text: str, *, surely_labelled: bool = False) -> list[list[int]]:
    """In order, and with those that overlap joined."""
    spans: list[list[int]] = []
    for start, end in sorted(
        [*shaped_secrets(text), *labelled_secrets(text, surely_labelled=surely_labelled)]
    ):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return spans


def _without_credentials(text: str, mark: Mark, *, surely_labelled: bool = False) -> str:
    kept, done = [], 0
    for start, end in _secret_spans(text, surely_labelled=surely_labelled):
        kept += [text[done:start], mark(text[start:end])]
        done = end
    return "".join(kept) + text[done:]


def _fingerprint(secret: str) -> str:
    return f"[redacted {hashlib.sha256(secret.encode()).hexdigest()[:8]}]"
