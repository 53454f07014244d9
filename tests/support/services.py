"""A real PostgreSQL, Redis and S3 server, each on free loopback ports."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import boto3
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.processes import eventually, free_port

MISSING_POSTGRES = (
    "PostgreSQL's server is not installed: `apt install postgresql` or `brew install postgresql`."
)
MISSING_REDIS = "Redis is not installed: `apt install redis-server` or `brew install redis`."
MISSING_S3 = "SeaweedFS is not installed: put `weed` on the PATH, or name it in TEST_WEED."
WEED = os.environ.get("TEST_WEED") or shutil.which("weed")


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


class Bucket:
    """An empty bucket in SeaweedFS, which takes any key."""

    name = "holdfast"

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "made-up",
            "AWS_SECRET_ACCESS_KEY": "made-up-too",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
            "NO_PROXY": "127.0.0.1",
        }

    def __enter__(self):
        ports = {
            f"{part}.port{kind}": free_port()
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        }
        ports |= {"s3.port": self.port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
        command = [
            WEED,
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
        ]
        command += ["-master.volumeSizeLimitMB=16", "-volume.max=32", "-master.raftHashicorp"]
        self.folder.mkdir()
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [*command, *(f"-{name}={port}" for name, port in ports.items())],
                cwd=self.folder,
                env=os.environ | self.environment,
                stdout=log,
                stderr=log,
            )
        self.client = boto3.client(
            "s3",
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id=self.environment["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key=self.environment["AWS_SECRET_ACCESS_KEY"],
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )
        try:
            eventually(self._is_made, what="the bucket")
        except BaseException:
            self.stop()
            raise
        return self

    def _is_made(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.client.create_bucket(Bucket=self.name)
        except (BotoCoreError, ClientError):
            return False

    def keys(self):
        listed = self.client.list_objects_v2(Bucket=self.name).get("Contents", [])
        return [each["Key"] for each in listed]

    def stop(self, *details):
        self.process.kill()
        self.process.wait()

    __exit__ = stop
