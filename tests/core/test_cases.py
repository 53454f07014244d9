"""Small inputs of kinds that have broken other memory products."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.processes import Http, Server
from tests.support.traces import files_with, places_with


@pytest.mark.parametrize("negation", ["is not", "isn’t"])
def test_a_negation_is_stored_and_shown_as_the_later(api, negation):
    first, second = "The greenhouse fan is automatic", f"The greenhouse fan {negation} automatic"
    assert [api.remember(text)["outcome"] for text in (first, second)] == ["stored", "stored"]
    block = api.recall("is the greenhouse fan automatic?")["block"]
    assert "oldest first" in block.lower()
    assert block.index(first) < block.index(second)


def test_two_facts_about_one_thing_both_stay(api):
    texts = ["Kiln stores its data in Postgres", "Kiln sends alerts by email"]
    for text in texts:
        api.remember(text)
    assert api.texts() == texts


SCRIPTS = {
    "仓库的备用钥匙放在蓝色抽屉里": ["备用钥匙", "抽屉"],
    "倉庫の合鍵は青い引き出しにあります": ["合鍵", "引き出し"],
    "กุญแจสำรองอยู่ในลิ้นชักสีน้ำเงิน": ["กุญแจสำรอง", "ลิ้นชัก"],
    "Запасной ключ лежит в синем ящике": ["запасной ключ", "ящике"],
    "La clé de réserve est dans le tiroir bleu": ["clé de réserve", "reserve"],
}


@pytest.mark.parametrize("embeddings", [True, False])
def test_text_in_any_script_is_found(api, request, embeddings):
    if not embeddings:
        request.getfixturevalue("keyword_only")
    for text in SCRIPTS:
        api.remember(text)
    for text, queries in SCRIPTS.items():
        for query in queries:
            assert text in api.recall(query)["block"], query


@pytest.mark.parametrize("broken", ["\ud83c", "\x00"])
def test_a_broken_character_is_replaced_and_the_rest_kept(api, broken):
    text = f"tea order {broken}"
    api.capture(text, lane=text, conversation=text, metadata={text: text})
    api.flush()
    assert api.texts() == ["tea order \ufffd"]
    assert "tea order" in api.recall(text, lane=text)["block"]


def test_a_credential_is_stored_nowhere(api, settings):
    token, commit = "ghp_" + "Zq" * 18, "9fceb02d0ae598e95dc970b74767f19372d61af8"
    reply = {
        "role": "assistant",
        "content": [{"type": "text", "text": f"The mirror now uses {token} at {commit}."}],
    }
    api.capture(f"Use this for the mirror: {token}", reply, metadata={"note": token}, conversation=token)
    note = api.remember(f"Mirror token {token}", category=token, slot=token, lane=token)
    api.patch(f"memories/{note['id']}", text=f"The mirror's token is {token}")
    api.flush()
    block = api.recall(f"what is used for the mirror? {token}", lane=token)["block"]
    assert "Use this for the mirror:" in block and commit in block and token not in block
    assert places_with(token, settings.HOLDFAST.home) == []


def test_a_private_span_is_stored_nowhere(api, settings):
    text = "Booked. <private>marmot-5521</private>"
    result = [{"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": text}]}]
    api.capture({"role": "assistant", "content": text}, text, {"role": "user", "content": result})
    assert api.remember("<private>marmot-5521</private>")["outcome"] == "refused"
    api.flush()
    api.recall(text)
    assert api.texts() == ["Booked.", "Booked."]
    assert places_with("marmot", settings.HOLDFAST.home) == []


def test_erasing_in_one_space_leaves_the_other(api):
    first, _ = (api.remember("Bins go out on Tuesday", space=space) for space in "ab")
    api.delete(f"memories/{first['id']}?erase=true")
    assert api.call("DELETE", "spaces/").status_code in (404, 422)
    assert api.call("POST", "recall", {"space": "", "lane": "chat", "query": "bins"}).status_code == 422
    assert api.call("GET", "memories?space=").status_code == 422
    assert (api.texts("a"), api.texts("b")) == ([], ["Bins go out on Tuesday"])


def test_twenty_writes_at_once_are_each_there_once_after_a_restart(embedding_model, tmp_path):
    texts, token = [f"Crate {number} is on shelf {number}" for number in range(20)], "ghp_" + "Zq" * 18
    with Server(tmp_path, HOLDFAST_LOG_LEVEL="debug") as server:
        clients = [server, Http(server.url, server.run("token").stdout.strip())]
        with ThreadPoolExecutor(20) as pool:
            list(
                pool.map(
                    lambda n: clients[n % 2].post("remember", space="s", lane="chat", text=texts[n]),
                    range(20),
                )
            )
        server.call("POST", "remember", {"space": "s", "lane": "chat", "text": "x", "at": token})
        server.stop()
        server.start()
        assert sorted(server.texts("s")) == sorted(texts)
    assert files_with(token, tmp_path) == []
    assert "Crate" not in server.log.read_text()
