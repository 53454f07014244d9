"""A flush, beside the embedder alone on the same keys."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import Figure, milliseconds
from benchmarks.speed.store import SPACE
from memory.embedding import embedder
from memory.flush import flush
from memory.index.keys import Passage, keys
from memory.intake.capture import Incoming, capture

ROUNDS = 4
PER_ROUND = 128


def throughput(turns: Sequence[Turn]) -> Iterator[Figure]:
    model = embedder.current()
    assert model is not None
    flushing = embedding = 0.0
    for start in range(0, ROUNDS * PER_ROUND, PER_ROUND):
        texts = []
        for conversation, group in groupby(turns[start : start + PER_ROUND], lambda turn: turn.conversation):
            said = list(group)
            messages = [Incoming("user", turn.text, name=turn.speaker) for turn in said]
            capture(SPACE, f"again-{start}-{conversation}", messages, lane="bench")
            for context, turn in zip(["", *(turn.text for turn in said)], said, strict=False):
                texts += [
                    text for _, text in keys(Passage(turn.text, "quote", "user", turn.speaker, context))
                ]
        flushing += milliseconds(_flush)
        embedding += milliseconds(model.embed, texts)
    ours, alone = (1000 * ROUNDS * PER_ROUND / spent for spent in (flushing, embedding))
    beside = f"the embedder alone: {alone:.0f} a second ({ours / alone:.0%})"
    yield Figure("flush", f"{ours:.0f} messages a second", beside, "≥ 80%", ours >= 0.8 * alone)


def _flush() -> None:
    if flush(SPACE, wait=True, timeout=120).pending:
        raise SystemExit("The flush did not finish.")
