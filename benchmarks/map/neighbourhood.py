"""How well the map keeps neighbours in meaning together, beside PCA and scikit-learn's default t-SNE.

    python -m benchmarks.map.neighbourhood LOCOMO_JSON MODEL_FOLDER

The figure is the share of a turn's 10 nearest neighbours by cosine that are among its 100 nearest on the map.
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from memory.embedding.encoder import Embedder
from memory.index.keys import Passage, keys
from memory.map import geometry
from memory.map.computing import LayoutInput, compute_layout
from memory.map.geometry import Floats

IN_MEANING = 10
ON_THE_MAP = 100
LATECOMERS = 0.2


def read_turns(path: Path) -> list[tuple[str, str]]:
    """The speaker and text of every turn of every dialogue."""
    return [
        (turn["speaker"], turn["text"])
        for dialogue in json.loads(path.read_text())
        for name, session in dialogue["conversation"].items()
        if re.fullmatch(r"session_\d+", name)
        for turn in session
    ]


def shares(vectors: Floats, positions: Floats) -> Floats:
    meant = geometry.nearest(vectors, vectors, IN_MEANING + 1)[0]
    near = KDTree(positions).query(positions, ON_THE_MAP + 1)[1]
    found = [
        len(set([one for one in alike if one != row][:IN_MEANING]) & set(around))
        for row, (alike, around) in enumerate(zip(meant, near, strict=True))
    ]
    return np.asarray(np.divide(found, IN_MEANING), np.float32)


def report(name: str, vectors: Floats, lay_out: Callable[[], Floats]) -> Floats:
    started = time.process_time()
    positions = lay_out()
    seconds = time.process_time() - started
    print(f"{name:<42} share {shares(vectors, positions).mean():.2f}  {seconds:5.1f} s of CPU", flush=True)
    return positions


def growth(vectors: Floats, texts: list[str], speakers: list[str]) -> None:
    """Lays out four fifths, places the rest as they would arrive, then lays all out afresh."""
    ids = np.arange(len(vectors))
    late = np.random.default_rng(0).random(len(ids)) < LATECOMERS
    early = ids[~late]
    positions = np.empty((len(ids), 2), np.float32)
    positions[~late] = compute_layout(
        LayoutInput(
            ids[~late], [texts[row] for row in early], [speakers[row] for row in early], vectors[~late]
        )
    ).positions
    positions[late] = geometry.place(vectors[late], ids[late], vectors[~late], positions[~late])
    share = shares(vectors, positions)[late].mean()
    print(f"{'Holdfast, a fifth placed late (those only)':<42} share {share:.2f}")

    width = np.ptp(positions, axis=0).max()
    for name, earlier in (("Holdfast, laid out again", positions), ("The same, ignoring the last map", None)):
        fresh = compute_layout(LayoutInput(ids, texts, speakers, vectors, earlier)).positions
        moved = np.median(np.linalg.norm(fresh - positions, axis=1)) / width
        print(
            f"{name:<42} share {shares(vectors, fresh).mean():.2f}  median move {moved:.1%} of the width",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("locomo", type=Path)
    parser.add_argument("model", type=Path, help="the folder of an embedding model")
    parser.add_argument(
        "--no-speakers", action="store_true", help="embed turns without their speakers' names"
    )
    parser.add_argument(
        "--growth", action="store_true", help="measure late placement and a second layout instead"
    )
    options = parser.parse_args()

    turns = read_turns(options.locomo)
    texts, speakers = [text for _, text in turns], [speaker for speaker, _ in turns]
    as_stored = [keys(Passage(text, "quote", "user", speaker))[0][1] for speaker, text in turns]
    vectors = Embedder(options.model).embed(texts if options.no_speakers else as_stored)
    ids = np.arange(len(turns))
    print(f"{len(turns):,} turns, one thread", flush=True)
    with threadpool_limits(1):
        if options.growth:
            growth(vectors, texts, speakers)
            return
        report("PCA", vectors, lambda: geometry.principal_components(vectors, 2))
        report(
            "scikit-learn's t-SNE, default settings",
            vectors,
            lambda: TSNE(random_state=0).fit_transform(vectors),
        )
        report(
            "Holdfast, regions and names included",
            vectors,
            lambda: compute_layout(LayoutInput(ids, texts, speakers, vectors)).positions,
        )
        report(
            "Holdfast with no embedding model",
            vectors,
            lambda: compute_layout(LayoutInput(ids, texts, speakers)).positions,
        )


if __name__ == "__main__":
    main()
