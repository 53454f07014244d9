"""The deployed product, as real processes on a real PostgreSQL and Redis."""

import asyncio
import json
import random
import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psycopg
import pytest

from tests.support.environment import ROOT
from tests.support.processes import eventually, mcp_over_http
from tests.support.services import MISSING_POSTGRES, MISSING_REDIS, Postgres, Redis, postgres_folder
from tests.support.stack import MISSING_COMPOSE, Stack
from tests.support.traces import files_with
from workers.schedule import JOBS

pytestmark = [
    pytest.mark.skipif(not postgres_folder(), reason=MISSING_POSTGRES),
    pytest.mark.skipif(not shutil.which("redis-server"), reason=MISSING_REDIS),
    pytest.mark.skipif(not shutil.which("docker-compose"), reason=MISSING_COMPOSE),
]
SERVICES = ("web", "web#2", "worker-flush", "worker-model", "worker-upkeep", "worker-slow", "beat")


@pytest.fixture(scope="module")
def stack(embedding_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    with (
        Postgres() as postgres,
        Redis() as redis,
        Stack(folder, postgres, redis, WEB_CONCURRENCY="1") as stack,
    ):
        stack.up(*SERVICES)
        yield stack


def capture(api, space, text):
    api.post(
        "capture", space=space, lane="chat", conversation=text, messages=[{"role": "user", "content": text}]
    )


def recalled(api, space, query):
    return api.post("recall", space=space, lane="chat", query=query)["block"]


def test_a_capture_is_recalled_from_both_web_processes_without_a_flush(stack):
    capture(stack.api(), "plain", "The ladder is in the garage.")
    eventually(lambda: "garage" in recalled(stack.api(), "plain", "where is the ladder?"))
    assert "garage" in recalled(stack.api("web#2"), "plain", "where is the ladder?")


def test_every_service_passes_its_health_check_and_beat_runs_the_schedule(stack):
    for name in SERVICES:
        eventually(lambda name=name: stack.is_healthy(name), what=name)
    frequent = {(job.name, "") for job in JOBS.values() if job.every <= 10}
    eventually(lambda: frequent <= set(stack.postgres.query("SELECT name, error FROM memory_jobrun")))


@pytest.mark.parametrize("address", ["http://127.0.0.1:7411", "https://memory.example"])
def test_djangos_deployment_check_is_clean(stack, address):
    check = "python manage.py check --deploy --fail-level WARNING"
    done = stack.run("web", "env", f"HOLDFAST_PUBLIC_URL={address}", *check.split())
    assert done.returncode == 0, done.stderr


def test_the_dashboard_role_counts_turns_and_reads_no_text(stack):
    recalled(stack.api(), "nowhere", "anything")
    stack.postgres.query((ROOT / "deploy" / "dashboard-role.sql").read_text())
    with psycopg.connect(stack.postgres.url, user="dashboards", autocommit=True) as dashboard:
        [(empty,)] = dashboard.execute(
            "SELECT count(*) FROM turn_receipts WHERE memory_chars = 0 AND lane = 'chat'"
        )
        assert [empty] == [lane["empty"] for lane in stack.api().get("lanes")["lanes"]]
        for table in ("query FROM turn_receipts", "text FROM memory_memory"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                dashboard.execute(f"SELECT {table}")


@pytest.mark.parametrize("trouble", ["silent", "down"])
def test_capture_and_recall_answer_without_redis_and_the_backlog_drains(stack, trouble):
    api = stack.api()
    stack.redis.process.send_signal(signal.SIGSTOP) if trouble == "silent" else stack.redis.stop()
    try:
        texts = [f"Crate {number} is on shelf {number}" for number in range(20)]
        for text in texts:
            capture(api, trouble, text)
        api.post("remember", space=trouble, lane="chat", text="The ladder is in the garage")
        assert "garage" in recalled(stack.api("web#2"), trouble, "where is the ladder?")
    finally:
        stack.redis.process.send_signal(signal.SIGCONT) if trouble == "silent" else stack.redis.start()
    eventually(lambda: len(api.texts(trouble)) == len(texts) + 1)


def test_every_process_recovers_after_postgresql_restarts(stack):
    stack.postgres.stop()
    status, reply = stack.api().call(
        "POST", "remember", {"space": "back", "lane": "chat", "text": "Never stored"}
    )
    assert (status, reply["error"]["code"]) == (503, "unavailable")
    stack.postgres.start()
    for name in ("web", "web#2"):
        capture(stack.api(name), "back", f"This came by {name}")
    eventually(lambda: len(stack.api().texts("back")) == 2)
    assert all(process.poll() is None for process in stack.running.values())


def test_each_entry_is_promoted_once_under_the_ceiling_while_workers_die(stack):
    webs, flushers = (
        [stack.api("web"), stack.api("web#2")],
        ["worker-flush", "worker-flush#2", "worker-flush#3"],
    )
    texts = [
        [f"Writer {writer} put crate {crate} on a shelf" for crate in range(100, 140)] for writer in range(8)
    ]
    everything, size = sorted(text for own in texts for text in own), len(texts[0][0])
    webs[0].call("PATCH", "spaces/storm", {"daily_ceiling": 200 * size})
    for name in flushers[1:]:
        stack.start(name)
        eventually(lambda name=name: stack.is_healthy(name))

    def write(writer):
        for text in texts[writer]:
            if writer % 4:
                capture(webs[writer % 2], "storm", text)
            else:
                webs[writer % 2].post("remember", space="storm", lane="chat", text=text, wait=bool(writer))
            time.sleep(0.15)

    chance = random.Random(3)
    with ThreadPoolExecutor(8) as pool:
        writers = pool.map(write, range(8))
        for victim in flushers:
            time.sleep(chance.uniform(1, 2))
            stack.kill(victim)
            stack.redis.client.flushall()
            stack.start(victim)
        list(writers)

    eventually(lambda: webs[0].get("status?space=storm")["space"]["pending"] == 0)
    status = webs[1].get("status?space=storm")["space"]
    assert (status["promoted_today"], status["deferred"]) == (200 * size, len(everything) - 200)
    assert len(webs[0].texts("storm")) == 200
    webs[1].call("PATCH", "spaces/storm", {"daily_ceiling": None})
    eventually(lambda: webs[0].get("status?space=storm")["space"]["pending"] == 0)
    for web in webs:
        assert sorted(web.texts("storm")) == everything
        for own in texts:
            assert own[-1] in recalled(web, "storm", own[-1])


def test_machines_with_no_folder_in_common_share_an_upload_a_sign_in_and_snapshots_and_all_erase(stack):
    webs = {name: stack.api(name) for name in ("web", "web#2")}
    said = [{"role": "user", "name": "Zebulon", "content": "I hid the key under the blue flowerpot."}]
    said += [{"role": "user", "content": f"Crate c{number} is on a shelf."} for number in range(520)]
    link = stack.run("web", "holdfast", "login-link").stdout
    with httpx2.Client(trust_env=False, timeout=60, follow_redirects=True) as browser:
        browser.get(f"{webs['web'].url}/signin/link?{re.search(r'code=[^ ]+', link.strip())[0]}")
        page = browser.get(f"{webs['web#2'].url}/upload/")
        assert page.url.path == "/upload/"
        form = {"into": "far", "csrfmiddlewaretoken": browser.cookies["holdfast_csrf"]}
        file = "\n".join(json.dumps(message | {"conversation": "move"}) for message in said)
        browser.post(str(page.url), data=form, files={"files": ("move.jsonl", file)}).raise_for_status()
    eventually(lambda: stack.postgres.query("SELECT 1 FROM memory_upload WHERE done_at IS NOT NULL"))
    assert webs["web"].post("flush", space="far", wait=True, timeout=110)["pending"] == 0
    newest = "SELECT max(id) FROM index_snapshots"
    eventually(lambda: stack.postgres.query("SELECT 1 FROM index_snapshots WHERE rows > 500"))

    def copies():
        return files_with("Zebulon", *stack.folder.glob("home-*"))

    def both_recall_from_a_copy():
        blocks = {recalled(web, "far", "Where did I hide the key?") for web in webs.values()}
        assert len(blocks) == 1 and "flowerpot" in blocks.pop()
        return all(files_with("Zebulon", stack.home(name)) for name in webs)

    eventually(both_recall_from_a_copy)
    eventually(
        lambda: stack.postgres.query(
            "SELECT 1 FROM index_progress JOIN memory_space ON id = space_id WHERE name = 'far' AND warmed = generation"
        )
    )
    built = stack.postgres.query(newest)
    tick = "from memory.index.warming import warm; warm()"
    assert stack.run("worker-upkeep#new", "python", "manage.py", "shell", "-c", tick).returncode == 0
    assert stack.postgres.query(newest) == built

    [key] = webs["web"].post("forget", space="far", about="blue flowerpot")["items"][:1]
    assert key["speaker"] == "Zebulon"
    webs["web"].post("forget", space="far", ids=[key["id"]], erase=True)
    eventually(lambda: not stack.postgres.query("SELECT 1 FROM memory_purge"))
    eventually(lambda: not copies(), what="every machine's sweep")
    assert not stack.postgres.query("SELECT 1 FROM memory_filepart WHERE position('Zebulon' IN content) > 0")
    assert all("c7 " in recalled(web, "far", "Where is crate c7?") for web in webs.values())


@pytest.mark.parametrize("name", ["web", "web#2"])
def test_each_way_of_starting_serves_mcp(stack, name):
    async def session():
        async with mcp_over_http(stack.api(name), f"space=mcp/{name[-1]}") as client:
            await client.call_tool("remember", {"text": "The hose is in the shed."})
            return (await client.call_tool("recall", {"query": "Where is the hose?"})).structured_content

    assert "shed" in asyncio.run(session())["block"]


def test_logs_are_json_and_hold_no_memory_text(stack):
    lines = [line for log in stack.folder.glob("*.log") for line in log.read_text().splitlines()]
    assert lines
    for line in lines:
        assert json.loads(line)["level"] and "ladder" not in line and "crate" not in line.lower()
