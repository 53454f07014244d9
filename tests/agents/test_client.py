import asyncio
import inspect
import os
import ssl
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

from holdfast_client import ApiError, AsyncHoldfast, Holdfast, NotConfigured, Unreachable
from holdfast_client.pool import tls
from memory.predicates.limits import BODY_BYTES
from tests.agents.relay import Relay, reply
from tests.support.environment import ROOT

SAID = [{"role": "user", "content": "Deliveries go to the side door of the bakery."}]


class Awaited:
    """An `AsyncHoldfast` that tests call like the synchronous client."""

    def __init__(self, client, runner):
        self.client, self.runner = client, runner

    def with_options(self, **options):
        return Awaited(self.client.with_options(**options), self.runner)

    def __getattr__(self, method):
        async def call(*arguments, **options):
            result = getattr(self.client, method)(*arguments, **options)
            return await result if inspect.isawaitable(result) else [item async for item in result]

        return lambda *arguments, **options: self.runner.run(call(*arguments, **options))


@pytest.fixture(params=["sync", "async"])
def connect(request, server):
    with asyncio.Runner() as runner, ExitStack() as closing:

        def client_of(url):
            if request.param == "sync":
                return Holdfast(url, server.token, timeout=60)
            client = Awaited(AsyncHoldfast(url, server.token, timeout=60), runner)
            closing.callback(client.aclose)
            return client

        yield client_of


@pytest.fixture
def holdfast(connect, server):
    return connect(server.url)


@pytest.fixture
def relayed(connect, relay):
    return connect(relay.url)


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


def test_both_clients_have_the_same_methods_with_the_same_arguments():
    def methods(client):
        found = inspect.getmembers(client, inspect.isfunction)
        return {name: list(inspect.signature(method).parameters) for name, method in found if name[0] != "_"}

    assert methods(AsyncHoldfast) | {"connects_like": ["self", "other"]} == methods(Holdfast) | {
        "aclose": ["self"]
    }


def test_calls_share_one_connection_whatever_their_options_and_the_framing(relayed, relay, name):
    relay.faults.extend(["pass", "chunks"])
    relayed.remember(name, "The oven is serviced in March.")
    assert "March" in relayed.with_options(lane="other").recall(name, "When is the oven serviced?").block
    assert b"March" not in b"".join(relayed.download("status"))
    relayed.recall(name, "oven")
    assert relay.ports[0] == relay.ports[1] == relay.ports[3] != relay.ports[2]


def test_https_checks_the_certificate_and_keeps_its_connection(connect, server, name, tmp_path, monkeypatch):
    making = "openssl req -x509 -newkey ed25519 -noenc -subj /CN=relay -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with Relay(server.url, context) as relay:
        client = connect(relay.url).with_options(retries=0)
        with pytest.raises(Unreachable, match="certificate"):
            client.recall(name, "oven")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        tls.cache_clear()
        assert [client.recall(name, "oven").outcome for _ in range(2)] == ["unknown_space"] * 2
        tls.cache_clear()
        assert relay.ports[0] == relay.ports[1]


def test_a_connection_that_the_server_closed_is_not_used_again(relayed, relay, name):
    relay.faults.append("hang up")
    relayed.recall(name, "oven")
    assert relay.hung_up.wait(60)
    if isinstance(relayed, Awaited):
        relayed.runner.run(asyncio.sleep(0.01))  # As in a program, the loop runs between calls.
    assert relayed.with_options(retries=0).recall(name, "oven").outcome == "unknown_space"


def test_a_kept_connection_that_closes_under_a_call_costs_no_retry_and_no_memory(relayed, relay, name):
    relayed.remember(name, "The oven is serviced in March.")
    relay.faults.append("lose")
    once = relayed.with_options(retries=0)
    assert "March" in once.recall(name, "When is the oven serviced?", conversation="chat", key="turn").block
    relay.faults.append("lose")
    with pytest.raises(Unreachable, match="broke"):
        once.recall(name, "oven")


def test_a_call_that_timed_out_leaves_its_reply_to_no_other(relayed, relay, name):
    relay.faults.extend(["pass", "trickle"])
    relayed.recall(name, "oven")
    with pytest.raises(Unreachable):
        relayed.with_options(timeout=0.2).recall(name, "oven")
    assert relayed.recall(name, "oven").outcome == "unknown_space"
    assert relay.ports[0] == relay.ports[1] != relay.ports[2]


def test_a_body_past_the_limit_gets_the_servers_refusal(holdfast, name):
    with pytest.raises(ApiError) as refusal:
        holdfast.remember(name, "x" * (BODY_BYTES + 1))
    assert refusal.value.status == 413


def test_a_forked_process_opens_its_own_connection(relay, server, name):
    code = (
        "import os; from holdfast_client import Holdfast; ask = lambda: Holdfast().request('GET', 'status')\n"
        "ask()\n"
        "if not os.fork(): ask(); os._exit(0)\n"
        "os.wait(); ask()"
    )
    environment = os.environ | {"HOLDFAST_URL": relay.url, "HOLDFAST_TOKEN": server.token}
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT / "client", env=environment, check=True)
    assert relay.ports[0] == relay.ports[2] != relay.ports[1]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_async_client_serves_calls_at_once_and_one_loop_after_another(server, name):
    client = AsyncHoldfast(server.url, server.token, timeout=60, retries=0)

    async def numbers(*wanted):
        stored = await asyncio.gather(*(client.remember(name, f"Crate {n} is full.") for n in wanted))
        found = await asyncio.gather(*(client.memory(note.id) for note in stored))
        return [int(memory.text.split()[1]) for memory in found]

    assert asyncio.run(numbers(1, 2, 3, 4)) == [1, 2, 3, 4]
    assert asyncio.run(numbers(5)) == [5]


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
    code = (
        f"import sys; from holdfast_client import Holdfast; print(Holdfast().recall({name!r}, 'oven').outcome)\n"
        "assert 'asyncio' not in sys.modules, 'It would slow every hook.'\n"
        "import asyncio; from holdfast_client import AsyncHoldfast\n"
        f"print(asyncio.run(AsyncHoldfast().recall({name!r}, 'oven')).outcome)"
    )
    environment = {"HOLDFAST_URL": server.url, "HOLDFAST_TOKEN": server.token}
    # -S leaves site-packages out.
    output = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT / "client", env=environment)
    assert output == b"unknown_space\n" * 2
