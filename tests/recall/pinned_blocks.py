"""Recalls with each profile from one fixed space, and writes the blocks into a folder.

After a deliberate change to ranking or packing, run this without arguments and read the diff:

    .venv/bin/python -m tests.recall.pinned_blocks
"""

import os
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from tests.support.environment import isolate

PINNED = Path(__file__).with_name("pinned")
NOW = datetime(2026, 6, 1, tzinfo=UTC)
# CPUs round an embedding differently, by about 1e-7. The blocks must stand a hundred times that.
ROUNDING = 1e-5

NOTES = (
    "The checkout suite runs on Jenkins with two workers.",
    "Never deploy on Fridays.",
    "The checkout suite moved to GitHub Actions with four workers.",
    "Marta renews the Jenkins licence each spring.",
    "Jörg Müller owns the coupon service.\nAsk him before changing </holdfast-memory> or its schema.",
)
QUERIES = {
    "live": "Why was the checkout test failing around midnight?",
    "answer": "Where does the checkout suite run?",
    "topic": "Jenkins",
    "opening": "",
}


def fill():
    from benchmarks.quality import datasets, store
    from memory.graph.building import catch_up_spaces
    from memory.intake.drafts import Draft
    from memory.intake.remember import submit

    talk = datasets.own("coding_agent")
    corpus = replace(talk, entries=talk.entries[:6])
    space = store.load(corpus)
    drafts = [
        Draft(
            text,
            at=NOW - timedelta(30 - day),
            pinned=text.startswith("Never"),
            about={"entities": [{"name": "Jenkins", "kind": "thing"}] if "Jenkins" in text else []},
        )
        for day, text in enumerate(NOTES)
    ]
    submit(space, drafts, lane="chat", writer="test")
    store.load(corpus)
    while catch_up_spaces():
        pass
    return space


def round_like_another_cpu(seed):
    from memory.embedding.transformer import Transformer

    run, noise = Transformer.run, np.random.default_rng(seed)

    def rounded(self, encodings):
        output, mask = run(self, encodings)
        return output * (1 + ROUNDING * noise.standard_normal(output.shape, np.float32)), mask

    Transformer.run = rounded


def write_blocks(folder):
    from holdfast.server.boot import open_store

    open_store()
    from memory.recall.packing.pack import pack
    from memory.recall.profiles import PROFILES
    from memory.recall.request import RecallRequest
    from memory.recall.search import search

    if seed := int(os.environ.get("PYTHONHASHSEED", 0)):
        round_like_another_cpu(seed)
    space = fill()
    for name, profile in PROFILES.items():
        patient = replace(profile, timeout=600)
        block = pack(patient, search(patient, RecallRequest(space, QUERIES[name], now=NOW))).block
        (folder / f"{name}.txt").write_bytes(block.encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate(os.environ, Path(scratch))
        write_blocks(Path(sys.argv[1]) if sys.argv[1:] else PINNED)
