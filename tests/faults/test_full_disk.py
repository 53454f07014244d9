"""No room to write: a clear refusal, nothing acknowledged lost, and all goes on once there is room."""

import resource
import sys
from contextlib import contextmanager

import psutil
import pytest
from django.db import OperationalError, connection

from memory import purge
from memory.intake import inbox, jobs
from tests.support.processes import Server, eventually
from tests.support.traces import places_with

LADDER = "The ladder is in the garage."


@contextmanager
def no_room_for(statement):
    """A disk with room for small writes, but not for this one."""

    def refuse(execute, sql, *rest):
        if sql.startswith(statement):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse):
        yield


def limit_files(process, size):
    """The kernel then refuses the server's writes, and its runner's, as it does on a full disk."""
    server = psutil.Process(process.pid)
    for each in (server, *server.children()):
        each.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def forbid_writes():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit another process.")
def test_a_server_whose_disk_fills_says_so_and_goes_on_when_there_is_room(tmp_path):
    def capture(number):
        message = {"role": "user", "content": f"Crate {number} is on shelf {number}."}
        body = {"space": "s", "lane": "chat", "conversation": f"c{number}", "messages": [message]}
        return server.call("POST", "capture", body)

    with Server(tmp_path, HOLDFAST_EMBEDDER="off") as server:
        assert capture(0)[0] == 200
        eventually(lambda: server.texts("s"))
        # Room for a few more, so that the disk fills in the middle of some write.
        limit_files(server.process, (server.home / "holdfast.sqlite3-wal").stat().st_size + 300_000)
        accepted = next(number for number in range(1, 2000) if capture(number)[0] != 200)
        limit_files(server.process, 0)
        status, refusal = capture(accepted)
        assert (status, "disk is full" in refusal["error"]["message"]) == (503, True)
        assert "Crate 0 is on shelf 0." in server.texts("s")

        limit_files(server.process, resource.RLIM_INFINITY)
        assert capture(5000)[0] == 200
        eventually(lambda: server.post("flush", space="s") == {"pending": 0, "deferred": 0})
        expected = [f"Crate {number} is on shelf {number}." for number in (*range(accepted), 5000)]
        assert sorted(server.texts("s")) == sorted(expected)

    started = server.run("up", "--port", "0", "--no-open", preexec_fn=forbid_writes)
    assert started.returncode == 1
    assert "disk" in started.stderr and "Traceback" not in started.stderr


def test_a_capture_that_does_not_fit_is_refused_whole(api, keyword_only):
    body = {
        "space": "s",
        "lane": "chat",
        "conversation": "c",
        "messages": [{"role": "user", "content": LADDER}],
    }
    with no_room_for('INSERT INTO "memory_inboxentry"'):
        assert api.call("POST", "capture", body).status_code == 503
    assert api.post("capture", **body) == {"accepted": 1, "repeated": 0}


def test_a_note_that_reached_the_inbox_is_acknowledged_and_does_not_wait_once_there_is_room(
    api, keyword_only
):
    with no_room_for('INSERT INTO "memory_memory"'):
        assert api.remember(LADDER)["outcome"] == "deferred"
        for _ in range(inbox.SUSPECT_AFTER + 5):
            with pytest.raises(OperationalError):
                jobs.flush_inboxes()
    jobs.flush_inboxes()
    assert api.texts() == [LADDER]


@pytest.mark.sqlite
def test_a_purge_with_no_room_to_finish_stays_owed(api, keyword_only, settings):
    api.delete(f"memories/{api.remember('The zebrafinch is ringed.')['id']}?erase=true")
    with no_room_for('UPDATE "memory_purge"'), pytest.raises(OperationalError):
        purge.purge_round()
    assert api.post("flush", space="s")["pending"] == 1
    purge.purge_round()
    assert places_with("zebrafinch", settings.HOLDFAST.home) == []
