"""A real PostgreSQL and a real Redis, each on a free loopback port."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.processes import eventually, free_port

MISSING_POSTGRES = (
    "PostgreSQL's server is not installed: `apt install postgresql` or `brew install postgresql`."
)
MISSING_REDIS = "Redis is not installed: `apt install redis-server` or `brew install redis`."


def postgres_folder():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, durable=True):
        self.port, self.durable = free_port(), durable
        self.url = f"postgresql://holdfast@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="holdfast-postgres-"))
        # PostgreSQL refuses to run as root.
        self.how = {"cwd": self.folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self.how["user"]:
            shutil.chown(self.folder, self.how["user"])
        options = ["--auth=trust", "--username=holdfast", "--encoding=UTF8", "--no-sync", "--locale=C.UTF-8"]
        subprocess.run(
            [postgres_folder() / "initdb", *options, "data"], check=True, capture_output=True, **self.how
        )
        return self.start()

    def start(self):
        command = [
            postgres_folder() / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        ]
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [*command, *([] if self.durable else ["-F"])], stderr=log, **self.how
            )
        eventually(self._answers, what="PostgreSQL's start")
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait(60)

    def query(self, sql):
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.query("SELECT 1")
        except psycopg.OperationalError:
            return False

    def __exit__(self, *details):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis:
    def __init__(self):
        self.port = free_port()
        self.client = redis.Redis("127.0.0.1", self.port, retry=None)

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        eventually(self._answers, what="Redis's start")
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    __enter__ = start

    def __exit__(self, *details):
        self.stop()
