"""Fills a space with any number of memories made from LoCoMo's turns, without embedding them all.

Beyond the real turns, a memory is one turn followed by a turn near it in meaning, and its vector is their
sum with some noise. The crowd has LoCoMo's subjects, so it tests the map's speed and not its quality.
"""

from datetime import UTC, datetime, timedelta

import numpy as np

from memory import spaces
from memory.db import writing
from memory.embedding.encoder import Embedder
from memory.index import rows, vectors
from memory.index.key_table import quantize
from memory.index.keys import KeyKind
from memory.index.rows import wording_of
from memory.map.geometry import nearest
from memory.models import Kind, Memory

LANES = ("chat", "ide", "schedule", "slack")
NOISE = 0.02
_AT_ONCE = 2000
_START = datetime(2024, 1, 1, tzinfo=UTC)


class Crowd:
    def __init__(self, turns: list[tuple[str, str]], embedder: Embedder) -> None:
        self._turns, self._identity = turns, embedder.identity
        self._vectors = embedder.embed([f"{speaker}: {text}" for speaker, text in turns])
        self._alike = nearest(self._vectors, self._vectors, 30)[0]
        self._random = np.random.default_rng(0)

    def add(self, space: str, numbers: range) -> None:
        """Past the inbox, which would embed everything again."""
        for start in range(0, len(numbers), _AT_ONCE):
            with writing():
                locked = spaces.lock_for_write(space)
                generation = spaces.next_generation(locked)
                made = [
                    self._make(number, locked.id, generation) for number in numbers[start : start + _AT_ONCE]
                ]
                Memory.objects.bulk_create(memory for memory, _ in made)
                vectors.store(locked.id, [(memory.id, encoded) for memory, encoded in made])

    def _make(self, number: int, space_id: int, generation: int) -> tuple[Memory, rows.Encoded]:
        row = number % len(self._turns)
        (speaker, text), vector = self._turns[row], self._vectors[row]
        if number >= len(self._turns):
            other = self._random.choice(self._alike[row])
            text = f"{text} {self._turns[other][1]}"
            vector = vector + self._vectors[other] + self._random.normal(0, NOISE, len(vector))
        at = _START + timedelta(minutes=10 * number)
        memory = Memory(
            space_id=space_id,
            kind=Kind.QUOTE if number % 10 else Kind.NOTE,
            text=text,
            digest=f"{number:032x}",
            speaker=speaker,
            lane=LANES[row * len(LANES) // len(self._turns)],
            at=at,
            first_at=at,
            changed=generation,
        )
        packed = quantize(vector[None].astype(np.float32)).tobytes()
        return memory, rows.Encoded(self._identity, bytes([KeyKind.MAIN]), packed, wording_of(text))
