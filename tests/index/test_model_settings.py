"""A model is run as its publisher's settings say, at the revision that was tested."""

import json

import numpy as np
import pytest

from memory.embedding.encoder import Embedder
from memory.embedding.model_files import LENGTH, POOLING, ModelError
from tests.index import stock

TEXTS = ["Tea is served at four", "The greenhouse fan is automatic and starts at dawn"]


def model_with(folder, tokenizer, file, settings, name=""):
    stock.tiny_model(folder, tokenizer)
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text(json.dumps(settings))
    return Embedder(folder, name)


@pytest.mark.parametrize(
    ("settings", "pooled", "mark"),
    [
        ({"pooling_mode": "cls"}, lambda tokens: tokens[0], "cls"),
        (
            {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False},
            lambda tokens: tokens[0],
            "cls",
        ),
        ({"pooling_mode": "lasttoken"}, lambda tokens: tokens[-1], "lasttoken"),
        ({"pooling_mode_max_tokens": True}, lambda tokens: tokens.max(axis=0), "max"),
        ({"pooling_mode": ["mean"]}, lambda tokens: tokens.mean(axis=0), ""),
    ],
)
def test_each_pooling_is_honoured_in_either_spelling(tmp_path, tokenizer, settings, pooled, mark):
    model = model_with(tmp_path, tokenizer, POOLING, settings)
    query = model.embed_query_and_tokens(TEXTS[0])
    expected = pooled(query.token_vectors) / np.linalg.norm(pooled(query.token_vectors))
    assert query.vector == pytest.approx(expected, abs=1e-5)
    assert model.embed(TEXTS)[0] == pytest.approx(expected, abs=1e-5)
    assert model.identity.partition("-")[2] == mark


def test_a_pooling_that_is_not_known_is_refused_by_name(tmp_path, tokenizer):
    with pytest.raises(ModelError, match="its pooling is weightedmean"):
        model_with(tmp_path, tokenizer, POOLING, {"pooling_mode": "weightedmean"})


@pytest.mark.parametrize(
    ("name", "stated", "read"), [("multilingual", None, 128), ("", 64, 64), ("", 512, 256), ("", None, 256)]
)
def test_a_text_is_cut_where_the_model_was_trained_to_stop(tmp_path, tokenizer, name, stated, read):
    model = model_with(tmp_path, tokenizer, LENGTH, {"max_seq_length": stated}, name)
    assert len(model.embed_query_and_tokens("word " * 400).token_ids) == read
