"""What a caller and an operator are told when the model is not the wanted one, through the API."""

import pytest
from django.contrib.auth.models import User

from memory.embedding import presets
from memory.index import backlog
from tests.index import stock

pytestmark = pytest.mark.usefixtures("store", "impatient")

FAN = "The greenhouse fan starts by itself at thirty degrees."


def test_a_stand_in_is_announced_in_the_reply_the_receipt_and_the_console(
    api, client, options, default_model, tmp_path
):
    (tmp_path / default_model.name).symlink_to(default_model)
    options(models_dir=tmp_path, embedder="multilingual")
    api.remember(FAN)
    reply = api.recall("When does the ventilation for the plants in the greenhouse come on?")
    receipt = api.get(f"receipts/{reply['receipt']}")
    client.force_login(User.objects.create(username="operator"))
    told = f"{presets.ENGLISH.name} stands in"
    assert FAN in reply["block"]
    assert told in reply["notices"][0]
    assert (receipt["notices"], receipt["embedder"]) == (reply["notices"], presets.ENGLISH.name)
    assert told in client.get("/pipeline/").text


def test_case_17_recall_keeps_working_and_says_so_while_a_worker_embeds_again(
    api, options, tokenizer, tmp_path
):
    api.remember(FAN)
    api.capture("We moved the staging database to port 5433 yesterday.")
    api.flush()
    options(embedder=str(stock.tiny_model(tmp_path / "other", tokenizer)))
    api.remember("Invoices go out on the first Monday.")
    during = api.recall("greenhouse fan")
    assert FAN in during["block"]
    assert "2 of 3 memories have no vector from other" in during["notices"][0]
    assert backlog.embed_backlog()
    after = api.recall("greenhouse fan")
    assert (FAN in after["block"], after["semantic"], after["notices"]) == (True, True, [])
