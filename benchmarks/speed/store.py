"""Fills the store that HOLDFAST_HOME names with a large space, without embedding all of it.

The real turns get their real keys. The other memories are those turns' sentences, recombined: a key of
theirs is the sentence's vector with noise, and the main key is the sum of their sentences.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

import numpy as np
import xxhash
from django.utils import timezone
from numpy.typing import NDArray

from benchmarks.speed.corpus import Turn
from memory import spaces
from memory.db import writing
from memory.embedding.encoder import Embedder
from memory.index import rows, snapshots, vectors
from memory.index.key_table import quantize, unit
from memory.index.keys import KeyKind, Passage, keys
from memory.index.rows import wording_of
from memory.models import Conversation, InboxEntry, Memory, Message
from memory.predicates.standing import Standing

SPACE = "big"
REAL_SPACE = "real"
MEMORIES = 57_000
KEYS = 140_000
PROJECTS = 10
CONVERSATION_LENGTH = 40
NOTES_EVERY = 10
NOISE = 0.4
_START = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Entry:
    turn: Turn
    key_kinds: bytes
    vectors: NDArray[np.int8]
    kind: str = "quote"


def build(turns: Sequence[Turn], embedder: Embedder, cache: Path) -> None:
    real, sentences = _real_entries(turns, embedder, cache)
    _write(REAL_SPACE, real, embedder)
    _write(SPACE, [*real, *_recombined(real, sentences)], embedder)


Sentences = dict[str, list[tuple[str, NDArray[np.int8]]]]


def _real_entries(turns: Sequence[Turn], embedder: Embedder, cache: Path) -> tuple[list[Entry], Sentences]:
    keyed = []
    for before, turn in zip([None, *turns], turns, strict=False):
        context = before.text if before and before.conversation == turn.conversation else ""
        keyed.append(keys(Passage(turn.text, "quote", "user", turn.speaker, context)))
    known = _embedded({text for found in keyed for _, text in found}, embedder, cache)
    entries, sentences = [], defaultdict(list)
    for turn, found in zip(turns, keyed, strict=True):
        entries.append(
            Entry(turn, bytes(kind for kind, _ in found), np.stack([known[text] for _, text in found]))
        )
        for kind, text in found:
            if kind == KeyKind.SENTENCE:
                sentences[turn.speaker].append((text.removeprefix(f"{turn.speaker}: "), known[text]))
    return entries, sentences


def _embedded(texts: set[str], embedder: Embedder, cache: Path) -> dict[str, NDArray[np.int8]]:
    path = cache / f"vectors-{embedder.identity}.npz"
    known = {}
    if path.exists():
        with np.load(path) as saved:
            known = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
    if new := sorted(texts - known.keys()):
        known |= dict(zip(new, quantize(embedder.embed(new)), strict=True))
        np.savez_compressed(path, texts=list(known), vectors=np.stack(list(known.values())))
    return known


def _recombined(real: Sequence[Entry], sentences: Sentences) -> Iterator[Entry]:
    random = np.random.default_rng(57)
    count = MEMORIES - len(real)
    extra_keys = KEYS - sum(len(entry.key_kinds) for entry in real) - count
    speakers = sorted(sentences)
    for number in range(count):
        conversation = number // CONVERSATION_LENGTH
        speaker = speakers[(2 * conversation + number % 2) % len(speakers)]
        picks = random.integers(len(sentences[speaker]), size=random.integers(2, 6))
        texts, parts = zip(*(sentences[speaker][pick] for pick in picks), strict=True)
        noisy = unit(np.stack(parts))
        noisy += random.normal(0, NOISE / noisy.shape[1] ** 0.5, noisy.shape)
        extra = (number + 1) * extra_keys // count - number * extra_keys // count
        found = quantize(np.vstack([noisy.sum(axis=0), noisy[:extra]]))
        yield Entry(
            Turn(f"mixed-{conversation}", speaker, " ".join(texts), _START + timedelta(minutes=20 * number)),
            bytes([KeyKind.MAIN] + [KeyKind.SENTENCE] * (len(found) - 1)),
            found,
            "note" if conversation % NOTES_EVERY == 0 else "quote",
        )


def _write(name: str, entries: Sequence[Entry], embedder: Embedder) -> None:
    """Past the inbox, which would embed everything again."""
    with writing():
        space = spaces.lock_for_write(name)
        for number, (conversation, group) in enumerate(
            groupby(entries, lambda entry: entry.turn.conversation)
        ):
            together = list(group)
            metadata = {"project": f"p{(number + number // PROJECTS) % PROJECTS}"}
            generation = spaces.next_generation(space)
            memories = [_memory(space.id, entry, metadata, generation) for entry in together]
            if together[0].kind == "quote":
                _attach_messages(space.id, conversation, memories)
            Memory.objects.bulk_create(memories)
            encoded = [
                rows.Encoded(
                    embedder.identity, entry.key_kinds, entry.vectors.tobytes(), wording_of(entry.turn.text)
                )
                for entry in together
            ]
            vectors.store(space.id, zip((memory.id for memory in memories), encoded, strict=True))
    snapshots.fold(space)


def _memory(space_id: int, entry: Entry, metadata: dict[str, str], generation: int) -> Memory:
    turn, quote = entry.turn, entry.kind == "quote"
    return Memory(
        space_id=space_id,
        kind=entry.kind,
        text=turn.text,
        digest=xxhash.xxh3_128_hexdigest(turn.text.encode()),
        role="user" if quote else "",
        speaker=turn.speaker if quote else "",
        lane="chat",
        metadata=metadata,
        at=turn.at,
        first_at=turn.at,
        standing=Standing.PASSING,
        changed=generation,
    )


def _attach_messages(space_id: int, name: str, quotes: list[Memory]) -> None:
    conversation = Conversation.objects.create(
        space_id=space_id, name=name, lane="chat", message_count=len(quotes), last_at=quotes[-1].at
    )
    shared = ("role", "text", "digest", "lane", "metadata", "at")
    messages = Message.objects.bulk_create(
        Message(
            conversation=conversation,
            position=position,
            name=quote.speaker,
            bulk=True,
            **{field: getattr(quote, field) for field in shared},
        )
        for position, quote in enumerate(quotes)
    )
    for quote, message in zip(quotes, messages, strict=True):
        quote.conversation, quote.message, quote.position = conversation, message, message.position
    # What a fill over HTTP leaves behind for a week, and every query of the inbox has to get past.
    InboxEntry.objects.bulk_create(
        InboxEntry(space_id=space_id, message=message, lane="chat", done_at=timezone.now(), outcome="stored")
        for message in messages
    )
