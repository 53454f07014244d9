import pytest

from memory.embedding import presets, reranker

pytestmark = pytest.mark.sqlite

QUERY = "How many people live in Berlin?"
ANSWER = "Berlin had a population of 3,520,031 registered inhabitants."
OTHERS = ["Many people like the live music in Berlin.", "Berlin is well known for its museums."]


def test_the_cross_encoder_reorders_the_best_and_leaves_their_scores_in_place(api, options):
    for text in (*OTHERS, ANSWER):
        api.remember(text, at="2025-01-01T00:00:00Z")
    plain = api.recall(QUERY)["items"]
    options(reranker=presets.CROSS_ENCODER.name)
    assert reranker.prepare(progress=False).ready
    reply = api.recall(QUERY, profile="answer")

    places = [[item["text"] for item in items].index(ANSWER) for items in (plain, reply["items"])]
    assert places[1] < places[0]
    assert [item["score"] for item in reply["items"]] == [item["score"] for item in plain]
    assert api.get(f"receipts/{reply['receipt']}")["reranker"] == presets.CROSS_ENCODER.name
