import gc
import multiprocessing
import shutil
import time
import weakref

import numpy as np
import pytest

from memory.embedding import embedder, model_files, presets, reranker
from memory.index import backlog, health, keys, snapshots, vectors, warming
from memory.models import Encoding, Memory
from tests.index import stock

pytestmark = pytest.mark.usefixtures("store", "impatient")

NOTES = ["The greenhouse fan is automatic", "Tea is served at four", "Tests use port 7001"]
GERMAN = [
    "Der Ersatzschlüssel liegt in der blauen Schublade.",
    "Die Sicherung läuft jede Nacht um zwei Uhr.",
    "Meine Schwester hat eine graue Katze.",
]


def drain():
    for _ in range(20):
        if not backlog.embed_backlog():
            return
    raise AssertionError("the backlog never drained")


def codes(name="s"):
    return [notice.code for notice in stock.view(name).notices()]


@pytest.mark.sqlite
def test_batching_keeps_order_and_does_not_change_a_vector():
    texts = ["word " * 400, "", "tea order \ud83c", *NOTES]
    model = embedder.current()
    assert model.embed(texts) == pytest.approx(
        np.stack([model.embed_query(text) for text in texts]), abs=1e-5
    )


@pytest.mark.sqlite
def test_the_main_vector_of_a_long_reply_is_the_mean_of_its_parts():
    replies = [keys.Passage(f"{note}. " * 30, "quote", "assistant") for note in NOTES[:2]]
    fan, tea, short = map(vectors._main, vectors.encode([*replies, keys.Passage(NOTES[0], "note")]))
    assert fan @ tea < 0.3 < 0.6 < fan @ short


def test_without_a_model_keywords_serve_and_the_backlog_is_embedded_when_it_arrives(
    options, default_model, tmp_path
):
    options(models_dir=tmp_path / "models")
    fan, _, _ = stock.add("s", NOTES, embed=True)
    (notice,) = stock.view("s").notices()
    assert notice.code == "keyword_only"
    assert "has not been downloaded" in notice.message
    assert "holdfast models pull" in notice.message
    assert stock.holding("s", "fan") == [fan]
    assert not backlog.embed_backlog()

    (tmp_path / "models").mkdir()
    (tmp_path / "models" / default_model.name).symlink_to(default_model)
    assert codes() == ["embedding_backlog"]
    drain()
    assert codes() == []
    assert stock.nearest("s", "ventilation for the plants")[0] == fan


@pytest.mark.parametrize("width", [384, 40])
def test_case_17_vectors_of_two_models_are_never_compared(width, options, tokenizer, tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 2)
    fan, tea, port = stock.add("s", NOTES[:2], embed=True) + stock.add("s", NOTES[2:], embed=True)
    snapshots.fold(stock.space("s"))
    tail = stock.add("s", ["A late note"], embed=True)
    (old,) = vectors.encode([keys.Passage(NOTES[0], "note")])
    assert stock.nearest("s", NOTES[0])[0] == fan

    options(embedder=str(stock.tiny_model(tmp_path / "other", tokenizer, width=width)))
    assert stock.nearest("s", NOTES[0]) == []
    assert stock.holding("s", "fan") == [fan]
    assert "4 of 4 memories" in stock.view("s").notices()[0].message
    assert len(vectors.load(stock.space("s"))[0]) == 0

    assert backlog.embed_backlog()
    assert sorted(stock.nearest("s", NOTES[0])) == [fan, tea]
    assert vectors.nearest_statements(stock.space("s"), old, 5) == []
    drain()
    warming.warm()
    assert codes() == []
    assert stock.nearest("s", NOTES[2])[0] == port
    assert stock.view("s").segments[0].keys.vectors.shape == (3 + len(tail), width)


@pytest.mark.sqlite
def test_a_replaced_model_leaves_memory(options, tokenizer, tmp_path):
    stock.add("idle", NOTES)
    stock.add("s", NOTES)
    replaced = weakref.ref(stock.view("idle").embedder)
    options(embedder=str(stock.tiny_model(tmp_path / "other", tokenizer)))
    stock.view("s")
    gc.collect()
    assert replaced() is None


def test_what_is_erased_while_the_model_runs_gets_no_vector(monkeypatch):
    ids = stock.add("s", NOTES)
    Encoding.objects.all().delete()
    encode = vectors.encode_with

    def erase_meanwhile(*arguments, **options):
        stock.erase("s", ids[:1])
        return encode(*arguments, **options)

    monkeypatch.setattr(vectors, "encode_with", erase_meanwhile)
    drain()
    assert sorted(Encoding.objects.values_list("memory", flat=True)) == ids[1:]


def test_a_large_backlog_does_not_starve_a_small_one(monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 2)
    monkeypatch.setattr(backlog, "SPACES_PER_ROUND", 1)
    stock.add("busy", stock.crates(20))
    stock.add("quiet", NOTES[:1])
    Encoding.objects.all().delete()
    assert backlog.embed_backlog()
    assert backlog.embed_backlog()
    assert (stock.view("busy").unembedded, stock.view("quiet").unembedded) == (18, 0)


def test_a_space_that_cannot_be_embedded_holds_up_no_other(monkeypatch):
    stock.add("broken", ["poison"])
    stock.add("quiet", NOTES[:1])
    Encoding.objects.all().delete()
    encode = vectors.encode_with

    def unless_poisoned(model, passages, **how):
        if passages[0].text == "poison":
            raise ValueError
        return encode(model, passages, **how)

    monkeypatch.setattr(vectors, "encode_with", unless_poisoned)
    for _ in range(2):
        with pytest.raises(ValueError):
            backlog.embed_backlog()
    assert (stock.view("broken").unembedded, stock.view("quiet").unembedded) == (1, 0)


def test_a_standing_quote_is_embedded_again_and_keeps_its_sentences(api):
    api.capture("Good morning to you. I live at 14 Alder Row in York.")
    api.flush()
    spans = Memory.objects.get().standing_spans
    Encoding.objects.all().delete()
    drain()
    assert spans and (Memory.objects.get().standing_spans, stock.view("s").unembedded) == (spans, 0)


def test_a_stand_in_is_announced_and_spares_the_wanted_models_vectors(options, default_model, tmp_path):
    (tmp_path / default_model.name).symlink_to(default_model)
    (kept,) = stock.add("s", NOTES[:1])
    Encoding.objects.update(model="the-wanted-model")
    options(models_dir=tmp_path, embedder="multilingual")
    notice = stock.view("s").notices()[0]
    assert notice.code == "substituted_model"
    assert presets.MULTILINGUAL.name in notice.message
    assert f"{presets.ENGLISH.name} stands in" in notice.message
    assert embedder.current().floor == presets.ENGLISH.floor
    drain()
    assert Encoding.objects.get(memory=kept).model == "the-wanted-model"


@pytest.mark.sqlite
def test_one_flipped_weight_is_noticed(options, tokenizer, tmp_path):
    folder = stock.tiny_model(tmp_path / "own", tokenizer)
    model_files.write_manifest(folder)
    options(embedder=str(folder))
    assert embedder.status().ready
    stock.flip_a_byte(folder / "model.safetensors")
    assert (embedder.current(), embedder.status().cause) == (None, "damaged")
    assert "own/model.safetensors has changed" in embedder.status().message
    assert str(tmp_path) not in embedder.status().message


@pytest.mark.parametrize(
    ("files", "cause", "words"),
    [({}, "missing", "has none of"), ({"model.onnx": "not a model"}, "damaged", "does not load")],
)
@pytest.mark.sqlite
def test_a_named_folder_that_holds_no_model_says_why(files, cause, words, options, tokenizer, tmp_path):
    shutil.copy(tokenizer, tmp_path)
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    options(embedder=str(tmp_path))
    assert (embedder.current(), embedder.status().cause) == (None, cause)
    assert words in embedder.status().message


@pytest.mark.sqlite
def test_an_unknown_models_floor_lies_above_what_it_gives_unrelated_texts(options, tokenizer, tmp_path):
    options(embedder=str(stock.tiny_model(tmp_path / "own", tokenizer)))
    model = embedder.current()
    assert presets.ENGLISH.floor < model.floor < 1
    assert model.embed_query(NOTES[0]) @ model.embed_query(NOTES[2]) < model.floor


@pytest.mark.sqlite
def test_a_forked_worker_loads_its_own_model():
    inherited = weakref.ref(embedder.current())

    def in_child():
        assert embedder.current() is not inherited()
        assert embedder.current().embed(NOTES).shape == (3, 384)

    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.sqlite
def test_german_does_not_suit_the_default_and_the_multilingual_preset_reads_it(options):
    stock.add("english", NOTES)
    key, backup, _ = stock.add("s", GERMAN)
    assert health.suitability(stock.space("english")) is None
    assert "HOLDFAST_EMBEDDER=multilingual" in health.suitability(stock.space("s"))

    options(embedder="multilingual")
    assert embedder.prepare(progress=False).name == presets.MULTILINGUAL.name
    drain()
    assert health.suitability(stock.space("s")) is None
    assert stock.nearest("s", "Where is the spare key?")[0] == key
    assert stock.nearest("s", "Wann wird das Backup gemacht?")[0] == backup


@pytest.mark.sqlite
def test_the_cross_encoder_gives_its_published_scores_and_keeps_to_a_deadline(options):
    assert (reranker.current(), reranker.status().cause) == (None, "off")
    options(reranker=presets.CROSS_ENCODER.name)
    assert reranker.prepare(progress=False).ready
    # The example and its logits are from the model's card.
    query = "How many people live in Berlin?"
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = reranker.current().score(query, texts)
    assert np.log(scores / (1 - scores)) == pytest.approx([8.607, -4.320], abs=0.01)
    assert reranker.current().score(query, texts, deadline=time.monotonic() - 1) is None


@pytest.mark.sqlite
def test_an_embedder_named_as_the_reranker_is_refused(options, default_model):
    options(reranker=str(default_model))
    assert (reranker.current(), reranker.status().cause) == (None, "unsupported")
