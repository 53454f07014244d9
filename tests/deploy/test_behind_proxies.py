"""What proxies do to a deployment: chunked bodies, long addresses, and PgBouncer before PostgreSQL."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO

import httpx2
import psycopg
import pytest

from holdfast.server import chunked
from tests.support.environment import ROOT
from tests.support.processes import Http, eventually, free_port
from tests.support.services import MISSING_POSTGRES, Postgres, postgres_folder

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
POOL = """
[databases]
postgres = host=127.0.0.1 port={postgres} user=holdfast
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
; A session forgets all after each transaction, as if the next had gone to another one.
server_reset_query_always = 1
"""
ROW_BY_ROW = "from memory.models import Memory; print([memory.text for memory in Memory.objects.iterator(1)])"
SESSION = """
from django.db import connection
with connection.cursor() as cursor:
    cursor.execute("SHOW idle_in_transaction_session_timeout")
    print(cursor.fetchone()[0], connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"])
"""


@contextmanager
def running(command, **how):
    process = subprocess.Popen(command, **how)
    try:
        yield
    finally:
        process.terminate()
        process.wait(60)


def answers(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


@pytest.mark.skipif(not postgres_folder(), reason=MISSING_POSTGRES)
@pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed: `apt install pgbouncer`.")
def test_gunicorn_on_pgbouncer_takes_a_chunked_body_and_a_long_chinese_query(tmp_path):
    pool_port, port = free_port(), free_port()
    pooled = f"postgresql://holdfast@127.0.0.1:{pool_port}/postgres"
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    environment |= {"HOLDFAST_HOME": str(tmp_path), "HOLDFAST_DATABASE_URL": pooled}
    environment |= {"HOLDFAST_EMBEDDER": "off", "WEB_CONCURRENCY": "1"}

    def python(*arguments, **variables):
        done = subprocess.run(
            [sys.executable, *arguments],
            env=environment | variables,
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    gunicorn = [sys.executable, "-m", "gunicorn", "--config", "python:holdfast.gunicorn"]
    with Postgres(durable=False) as postgres:
        (postgres.folder / "pool.ini").write_text(POOL.format(postgres=postgres.port, port=pool_port))
        with running([PGBOUNCER, "--quiet", "pool.ini"], **postgres.how):
            eventually(lambda: answers(pooled), what="PgBouncer's start")
            api = Http(f"http://127.0.0.1:{port}", token := python("-m", "holdfast", "token"))
            with (
                running([*gunicorn, "--bind", f"127.0.0.1:{port}", "holdfast.wsgi"], env=environment),
                httpx2.Client(
                    base_url=f"http://127.0.0.1:{port}/api/v1/",
                    headers={"Authorization": f"Bearer {token}"},
                    timeout=60,
                    trust_env=False,
                ) as client,
            ):
                eventually(api.is_ready, what="gunicorn's start")
                note = json.dumps(
                    {"space": "s", "lane": "chat", "text": "The ladder is in the barn."}
                ).encode()
                stored = client.post("remember", content=iter([note[:20], note[20:]]))
                assert stored.request.headers["Transfer-Encoding"] == "chunked"
                assert stored.json()["outcome"] == "stored"
                assert (
                    "barn"
                    in api.post("recall", space="s", lane="chat", query="where is the ladder?")["block"]
                )
                assert client.get("graph", params={"space": "s", "query": "仓库" * 240}).json()["nodes"] == []
            assert "barn" in python("manage.py", "shell", "--no-imports", "-c", ROW_BY_ROW)
        direct = python(
            "manage.py", "shell", "--no-imports", "-c", SESSION, HOLDFAST_DATABASE_URL=postgres.url
        )
        assert direct == "1min False"


def test_a_chunked_body_past_the_limit_is_refused_and_not_cut(monkeypatch):
    monkeypatch.setattr(chunked, "BODY_BYTES", 10)
    statuses = []

    def send(body):
        request = {
            "HTTP_TRANSFER_ENCODING": "chunked",
            "wsgi.input_terminated": True,
            "wsgi.input": BytesIO(body),
        }
        echo = chunked.with_content_length(lambda environ, start: [environ["wsgi.input"].read()])
        return b"".join(echo(request, lambda status, headers: statuses.append(status)))

    assert send(b"0123456789") == b"0123456789"
    assert json.loads(send(b"0123456789a"))["error"]["code"] == "too_large"
    assert statuses == ["413 Content Too Large"]
