"""One memory as the index takes it in: numbers and hashes, with no text but the speaker's name."""

import json
import struct
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np
import xxhash

from memory.index import terms, traits
from memory.predicates.passages import Span
from memory.predicates.standing import Standing

KINDS = ("note", "fact", "quote", "episode")
QUOTE, EPISODE = KINDS.index("quote"), KINDS.index("episode")
WORDING_VERSION = f"{terms.VERSION}.{traits.VERSION}.{len(traits.NAMES)}"

# After this head come the hashes of the distinct terms, then one byte of count for each.
WORDING_HEAD = np.dtype(
    [("digest", "<i8"), ("chars", "<i4"), ("length", "<i4"), ("traits", "<f4", (len(traits.NAMES),))]
)
_HEAD = struct.Struct(f"<qii{len(traits.NAMES)}f")
_MOST_REPEATS = 255


@dataclass(frozen=True)
class Encoded:
    """A memory's keys under one model, the main key first, with its wording and whether it is standing."""

    model: str
    key_kinds: bytes
    vectors: bytes
    wording: bytes
    standing: str = Standing.UNJUDGED
    standing_spans: tuple[Span, ...] = ()


@dataclass(slots=True)
class IndexRow:
    id: int
    kind: str
    wording: bytes
    at: datetime
    first_at: datetime
    current: bool = True
    pinned: bool = False
    standing: str = Standing.UNJUDGED
    twin_of: int = 0
    role: str = ""
    speaker: str = ""
    category: str = ""
    conversation: int = 0
    message: int = 0
    position: int = -1
    part: int = 0
    ended_at: datetime | None = None
    expires_at: datetime | None = None
    metadata: Mapping[str, object] = field(default_factory=dict)
    key_kinds: bytes = b""
    vectors: bytes = b""


class Wording(NamedTuple):
    head: bytes
    hashes: bytes
    counts: bytes


def wording_of(text: str) -> bytes:
    """What keyword search and the ranker need to know of a text."""
    found = terms.terms(text)
    counts = Counter(map(label, found))
    return b"".join(
        (
            _HEAD.pack(label(" ".join(text.split())), len(text), len(found), *traits.traits(text)),
            struct.pack(f"<{len(counts)}q", *counts),
            bytes(min(count, _MOST_REPEATS) for count in counts.values()),
        )
    )


def split_wording(wording: bytes, metadata: Mapping[str, object]) -> Wording:
    """Metadata pairs join the postings: that serves any number of distinct values."""
    distinct = (len(wording) - _HEAD.size) // 9
    counts_at = _HEAD.size + 8 * distinct
    hashes, counts = wording[_HEAD.size : counts_at], wording[counts_at:]
    for key, value in metadata.items():
        hashes += struct.pack("<q", label(metadata_term(key, value)))
        counts += b"\x01"
    return Wording(wording[: _HEAD.size], hashes, counts)


def is_whole_wording(wording: bytes) -> bool:
    return len(wording) >= _HEAD.size and (len(wording) - _HEAD.size) % 9 == 0


def metadata_term(key: str, value: object) -> str:
    """No text gives a term with a NUL in it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"\0{key}\0{json.dumps(value)}"


def label(text: str) -> int:
    """A number for a name or a term, the same in every process. 0 stands for the empty text."""
    return xxhash.xxh3_64_intdigest(text.encode("utf-8", "replace")) >> 1 if text else 0
