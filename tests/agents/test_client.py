import subprocess
import sys
import tomllib
from datetime import UTC, datetime

import pytest

from holdfast_client import ApiError, Holdfast, NotConfigured, Unreachable
from tests.agents.relay import reply
from tests.support.environment import ROOT

SAID = [{"role": "user", "content": "Deliveries go to the side door of the bakery."}]


@pytest.fixture
def relayed(relay, server):
    return Holdfast(relay.url, server.token, timeout=60)


def test_a_note_is_stored_recalled_forgotten_and_restored(holdfast, name):
    at = datetime(2024, 3, 1, tzinfo=UTC)
    note = holdfast.remember(name, "Ines is allergic to walnuts.", at=at, metadata={"desk": "north"})
    item = holdfast.recall(name, "walnut allergy", filter={"metadata": {"desk": "north"}}).items[0]
    assert (item.id, item.at, item.packed, item.kind) == (note.id, at, True, "note")
    assert list(holdfast.memories(name, filter={"metadata": {"desk": "south"}})) == []
    holdfast.forget(note.id)
    assert list(holdfast.memories(name)) == []
    holdfast.restore(note.id)
    assert [memory.id for memory in holdfast.memories(name, filter={"since": at})] == [note.id]


def test_memories_follows_every_page(holdfast, name):
    said = [{"role": "user", "content": f"Crate {n} is on shelf {n}."} for n in range(130)]
    holdfast.capture(name, "stock", said)
    holdfast.flush(name)
    assert holdfast.request("GET", "memories", params={"space": name})["next"]
    assert len({memory.id for memory in holdfast.memories(name)}) == 130


def test_a_conversation_may_have_slashes_and_spaces_in_its_name(holdfast, name):
    holdfast.capture(name, "slack/#a b?", [*SAID, {"role": "assistant", "content": "The side door it is."}])
    holdfast.reset(name, "slack/#a b?")
    assert "bakery" in str(holdfast.messages(name, "slack/#a b?")[0])


def test_a_write_whose_reply_is_lost_is_repeated_and_not_doubled(relayed, relay, holdfast, name, texts):
    holdfast.capture(name, "chat", [{"role": "user", "content": "The bakery opens at six in the morning."}])
    relay.faults.extend(["lose", reply(503, b"Busy"), "pass", "lose"])
    assert relayed.capture(name, "chat", SAID).accepted == 1
    assert relayed.remember(name, "The oven is serviced in March.").outcome == "stored"
    assert len(relay.paths) == 5
    assert len(texts(name)) == 3


def test_a_recall_that_may_have_arrived_is_not_repeated(relayed, relay, name):
    relay.faults.append("lose")
    with pytest.raises(Unreachable, match="broke"):
        relayed.recall(name, "oven", conversation="chat")
    assert len(relay.paths) == 1


def test_a_refusal_names_its_field_and_is_not_repeated(relayed, relay):
    with pytest.raises(ApiError, match="space") as refusal:
        relayed.remember("", "The oven is serviced in March.")
    assert refusal.value.blames_the_content
    assert len(relay.paths) == 1


@pytest.mark.parametrize("fault", ["silence", "trickle"])
def test_the_timeout_bounds_the_whole_call(relayed, relay, name, fault):
    relay.faults.append(fault)
    with pytest.raises(Unreachable, match=r"within 0\.3 s"):
        relayed.with_options(timeout=0.3).recall(name, "oven")


@pytest.mark.parametrize("content", [b"<html>", b'{"hello": 1}', b"[]"])
def test_another_programs_reply_is_an_error(relayed, relay, name, content):
    relay.faults.append(reply(200, content))
    with pytest.raises(Unreachable, match="Holdfast"):
        relayed.recall(name, "oven")


@pytest.mark.parametrize(
    "cut", [b"Content-Length: 9\r\n\r\nabc", b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"]
)
def test_a_download_that_is_cut_short_raises(relayed, relay, cut):
    relay.faults.append(b"HTTP/1.1 200 OK\r\n" + cut)
    with pytest.raises(Unreachable):
        list(relayed.download("export"))


def test_a_long_lived_client_follows_the_server_to_its_new_port(
    tmp_path, monkeypatch, server, dead_url, name
):
    monkeypatch.setenv("HOLDFAST_HOME", str(tmp_path))
    client = Holdfast(token=server.token, retries=0)
    with pytest.raises(NotConfigured, match="holdfast up"):
        client.recall(name, "oven")
    (tmp_path / "url").write_text(dead_url)
    with pytest.raises(Unreachable, match="refused"):
        client.recall(name, "oven")
    (tmp_path / "url").write_text(server.url + "\n")
    assert client.recall(name, "oven").outcome == "unknown_space"


@pytest.mark.parametrize("form", ["{}", "ftp://{}", "http://{}0000", "http://ines:hunter2@{}"])
def test_a_malformed_address_is_named_without_its_password(dead_url, form):
    with pytest.raises(NotConfigured, match="address") as error:
        Holdfast(form.format(dead_url.removeprefix("http://")), "token").recall("kiln", "oven")
    assert "hunter2" not in str(error.value)


def test_the_client_works_with_no_other_package(server, name):
    assert tomllib.loads((ROOT / "client" / "pyproject.toml").read_text())["project"]["dependencies"] == []
    code = f"from holdfast_client import Holdfast; print(Holdfast().recall({name!r}, 'oven').outcome)"
    environment = {"HOLDFAST_URL": server.url, "HOLDFAST_TOKEN": server.token}
    # -S leaves site-packages out.
    output = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT / "client", env=environment)
    assert output == b"unknown_space\n"
