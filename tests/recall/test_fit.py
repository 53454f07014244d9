from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from benchmarks.quality import datasets, fit, store
from benchmarks.quality.store import Case
from memory.embedding import embedder
from memory.recall.ranking.model import shipped


def test_the_fit_recovers_the_weights_that_made_the_labels():
    random, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    examples = []
    for values in random.normal(size=(50, 20, 3)):
        odds = np.exp(values @ true)
        examined = Mock(
            features=dict(zip("abc", values.T, strict=True)), matches=Mock(news=np.ones(20, bool))
        )
        examples.append(fit.Example("made up", 0, examined, True, odds / odds.sum()))
    weights = fit.fit_ranker(examples)
    assert [weights.get(name, 0) for name in "abc"] == pytest.approx(true, abs=0.05)


@pytest.mark.sqlite
def test_the_shipped_weights_name_the_signals_and_held_out_cases_are_never_fitted(store_with_notes):
    held_out, fitted = store_with_notes
    (example,) = fit.examples([held_out, fitted])
    assert example.fold == fitted.fold
    assert {name for stages in shipped().values() for name in stages["rank"]} <= set(
        example.examined.features
    )


@pytest.fixture
def store_with_notes(api):
    corpus = datasets.short_notes(5)[0]
    case = Case("notes", store.load(corpus), corpus.questions[0], None)
    return case, replace(case, fold=0)


@pytest.mark.sqlite
def test_each_word_of_a_query_has_a_vector_from_the_one_pass(api):
    model, text = embedder.current(), "Is the violin in the greenhouse?"
    query = model.embed_query_and_tokens(text)
    assert query.vector == pytest.approx(model.embed_query(text), abs=1e-5)
    violin, greenhouse, absent = query.of_words(["violin", "greenhouse", "zebra"])
    music, plants = model.embed(["She plays the cello.", "The tomato plants need water."])
    assert violin @ music > greenhouse @ music
    assert greenhouse @ plants > violin @ plants
    assert absent == pytest.approx(query.vector, abs=1e-5)
