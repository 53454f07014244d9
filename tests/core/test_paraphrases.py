"""The model-labelled pairs of benchmarks/data/pairs.tsv, with the real embedder."""

from collections import Counter

import pytest

from memory.embedding import embedder
from memory.predicates.dedup import same_claim
from memory.predicates.paraphrases import is_paraphrase
from tests.support.environment import ROOT


@pytest.mark.sqlite
def test_other_claims_never_merge_and_seldom_share_a_line(api):
    rows = [line.split("\t") for line in (ROOT / "benchmarks/data/pairs.tsv").read_text().splitlines()]
    labels, firsts, seconds = zip(*rows, strict=True)
    model = embedder.current()
    closeness = model.closeness((model.embed(firsts) * model.embed(seconds)).sum(axis=1))
    merged = Counter(label for label, first, second in rows if same_claim(first, second))
    twins = Counter(
        row[0] for row, close in zip(rows, closeness, strict=True) if is_paraphrase(*row[1:], close)
    )
    assert set(merged) == {"same"}
    assert twins["same"] > labels.count("same") / 3
    assert twins.total() - twins["same"] < len(labels) / 50
