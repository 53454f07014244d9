"""No caller stalls another. Nothing here is timed: the neighbour stays stuck until the others have been served."""

import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from select import select

import psutil
import pytest
import uvicorn

from holdfast.server.web import helper, recall_queue
from holdfast.server.web.serving import uvicorn_settings
from holdfast.server.web.turns import FairPool
from memory.predicates.throttles import Threads
from tests.support.anthropic_standin import AnthropicStandIn, plausible
from tests.support.processes import Server, eventually


def begin(server, path, body=b"", length=None, token=None, method="POST"):
    """A request on a socket of its own, of whose stated length only `body` is sent."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=120)
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n"
    connection.sendall(f"{head}Authorization: Bearer {token or server.token}\r\n\r\n".encode() + body)
    return connection


def status_of(connection):
    return int(connection.recv(4096).split()[1])


def helpers(server):
    return [
        child for child in psutil.Process(server.process.pid).children() if helper.__name__ in child.cmdline()
    ]


def test_others_are_served_beside_waiting_flushes_idle_connections_and_stalled_bodies(
    embedding_model, tmp_path
):
    answer = threading.Event()
    with (
        AnthropicStandIn() as standin,
        Server(tmp_path, **standin.environment()) as server,
        ExitStack() as held,
    ):
        held.callback(answer.set)
        standin.script(lambda request: answer.wait(300) and plausible(request))
        messages = [{"role": "user", "content": "The van is blue."}]
        server.post("capture", space="slow", lane="chat", conversation="talk", messages=messages)
        waiting = json.dumps({"space": "slow", "wait": True, "timeout": 300}).encode()
        flushes = [held.enter_context(begin(server, "/api/v1/flush", waiting)) for _ in range(40)]
        eventually(lambda: standin.requests)
        for left in flushes[:20]:
            left.close()
        for _ in range(510):
            held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        for length in (1000, 30_000_000) * 10:
            held.enter_context(begin(server, "/api/v1/capture", b"{", length))

        assert server.is_ready()
        server.post("remember", space="other", lane="chat", text="The ladder is in the garage.")
        assert server.post("flush", space="other", wait=True)["pending"] == 0
        assert "garage" in server.post("recall", space="other", lane="chat", query="ladder")["block"]
        answer.set()
        assert {status_of(flush) for flush in flushes[20:]} == {200}
    assert "error" not in server.log.read_text()


@pytest.mark.parametrize(
    ("path", "token", "length", "status"),
    [
        ("/api/v1/capture", "made-up", 30_000_000, 401),
        ("/mcp?space=s", "made-up", 3_000_000, 401),
        ("/upload/", "made-up", 30_000_000, 302),
        ("/api/v1/capture", None, 40_000_000, 413),
        ("/mcp?space=s", None, 5_000_000, 413),
    ],
)
def test_a_strangers_body_and_one_past_the_limit_are_refused_before_they_are_sent(
    server, path, token, length, status
):
    with begin(server, path, length=length, token=token) as connection:
        assert status_of(connection) == status


def test_a_client_that_sends_all_before_it_reads_gets_its_refusal(server):
    status, reply = server.call("POST", "capture", {"space": "x" * 40_000_000})
    assert (status, reply["error"]["code"]) == (413, "too_large")


def test_a_very_long_body_is_handled_in_a_process_that_is_replaced_if_it_dies_and_ends_with_the_server(
    embedding_model, tmp_path
):
    def capture(number):
        picture = {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": "A" * 5_000_000},
        }
        said = {"role": "user", "content": [picture, {"type": "text", "text": f"This is crate {number}."}]}
        return server.post("capture", space="s", lane="chat", conversation="c", messages=[said])

    with Server(tmp_path) as server:
        assert not helpers(server) and capture(1)["accepted"] == 1
        [first] = helpers(server)
        first.kill()
        eventually(lambda: first.status() == psutil.STATUS_ZOMBIE)
        assert capture(2)["accepted"] == 1
        [second] = helpers(server)
    eventually(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in server.log.read_text()


def test_a_lasting_queue_of_recalls_gets_a_second_process_that_sees_changes_and_may_die(
    embedding_model, tmp_path
):
    def blocks():
        def ask(_):
            return server.post("recall", space="s", lane="chat", query="Where is the ladder?")["block"]

        with ThreadPoolExecutor(8) as clients:
            return set(clients.map(ask, range(80)))

    def has_left_a_receipt(process):
        return any("receipts" in file.path for file in process.open_files())

    with Server(tmp_path) as server:
        note = server.post("remember", space="s", lane="chat", text="The ladder is in the garage.")
        for _ in range(recall_queue.QUEUED_TO_START + 1):
            block = server.post("recall", space="s", lane="chat", query="Where is the ladder?")["block"]
        assert "garage" in block and not helpers(server)
        eventually(lambda: blocks() and any(map(has_left_a_receipt, helpers(server))))
        assert blocks() == {block}
        server.call("DELETE", f"memories/{note['id']}?erase=true")
        assert blocks() == {""}
        helpers(server)[0].kill()
        assert blocks() == {""}


def test_a_recall_that_is_stuck_holds_up_no_other():
    begun, released = threading.Event(), threading.Event()

    def respond(scope, body):
        if scope == "stuck":
            begun.set()
            released.wait(120)
        return scope

    queue = recall_queue.RecallQueue(respond)
    with ThreadPoolExecutor() as threads:
        stuck = threads.submit(queue.respond, "stuck", None)
        begun.wait(120)
        try:
            assert threads.submit(queue.respond, "other", None).result(30) == "other" and not stuck.done()
        finally:
            released.set()


def test_unread_exports_take_only_their_callers_share(server):
    block = {"type": "tool_result", "tool_use_id": "t", "content": ". " * 1_000_000}
    for name in "abcdef":
        server.post(
            "capture",
            space="unread",
            lane="chat",
            conversation=name,
            messages=[{"role": "user", "content": [block]}],
        )
    other = server.post("tokens", name="other", prefix="unread")["token"]
    export = "/api/v1/export?space=unread"
    with ExitStack() as held:
        unread = [held.enter_context(begin(server, export, method="GET")) for _ in range(8)]
        eventually(lambda: len(select(unread, [], [], 0)[0]) >= 2)
        assert status_of(held.enter_context(begin(server, export, token=other, method="GET"))) == 200
        assert len(select(unread, [], [], 0)[0]) == 2


@pytest.mark.parametrize(
    ("head", "status"),
    [
        ("GET http://localhost/healthz HTTP/1.1", 200),
        ("GET / HTTP/1.1\r\nContent-Type: a/b; x*=bogus''%41", 400),
    ],
)
def test_an_odd_request_gets_its_proper_status(server, head, status):
    with socket.create_connection(("127.0.0.1", server.port), timeout=120) as connection:
        connection.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode())
        assert status_of(connection) == status


def test_one_caller_cannot_take_every_thread():
    release = threading.Event()

    async def scene():
        pool = FairPool("test", Threads(in_all=3, for_one_caller=2))
        stuck = [asyncio.create_task(pool.run("noisy", lambda: release.wait(20))) for _ in range(9)]
        await asyncio.sleep(0)
        assert await pool.run("other", lambda: [task.done() for task in stuck]) == [False] * 9
        release.set()
        assert all(await asyncio.gather(*stuck))

    asyncio.run(scene())


@contextmanager
def connected(**options):
    """A server with no application behind it, and a connection to it."""
    server = uvicorn.Server(uvicorn.Config(print, **uvicorn_settings(seconds_to_stop=1) | options))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname(), timeout=60) as connection,
    ):
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield server, connection
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize("sent", [b"", b"GET / HT"])
def test_a_connection_that_never_finishes_a_request_is_closed(sent):
    with connected(timeout_keep_alive=1) as (_, idle):
        idle.sendall(sent)
        assert idle.recv(1) == b""


def test_a_reply_is_not_held_back_for_more_to_come():
    with connected() as (server, _):
        [accepted] = eventually(
            lambda: [each for each in server.server_state.connections if each.timeout_keep_alive_task]
        )
        assert accepted.transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
