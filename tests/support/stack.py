"""docker-compose.yml without Docker: each service's own command and environment, as a plain process."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from tests.support.environment import ROOT
from tests.support.processes import Http, eventually, free_port

MISSING_COMPOSE = "docker-compose is not installed: `apt install docker-compose`."


def compose_config(folder, env_file="POSTGRES_PASSWORD=made-up-for-this-test\n"):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text(env_file)
    clean = {name: os.environ[name] for name in ("PATH", "HOME")}
    return subprocess.run(["docker-compose", "config"], cwd=folder, env=clean, capture_output=True, text=True)


# As release 0.1.0's docker-compose.yml has it.
GUNICORN = ["gunicorn", "--config", "python:holdfast.gunicorn", "--bind", "0.0.0.0:7411", "holdfast.wsgi"]


class Stack:
    """Each service has a home of its own, as on a machine of its own."""

    def __init__(self, folder, postgres, redis, **variables):
        self.folder, self.postgres, self.redis, self.variables = folder, postgres, redis, variables
        config = compose_config(folder)
        assert config.returncode == 0, config.stderr
        self.services = yaml.safe_load(config.stdout)["services"]
        self.running, self.ports = {}, {}
        shutil.copy(ROOT / "manage.py", folder)

    def home(self, name):
        return self.folder / f"home-{name}"

    def _localised(self, text, name):
        """Only addresses and the volume's path differ from the containers'."""
        port = self.ports.setdefault(name, free_port())
        for inside, here in {
            "db:5432/holdfast": f"127.0.0.1:{self.postgres.port}/postgres",
            "redis:6379": f"127.0.0.1:{self.redis.port}",
            "0.0.0.0:7411": f"127.0.0.1:{port}",
            "127.0.0.1:7411": f"127.0.0.1:{port}",
            "$$": "$",
        }.items():
            text = text.replace(inside, here)
        return str(self.home(name)) if text == "/data" else text

    def _how(self, name):
        service = self.services[name.partition("#")[0]]
        scratch = self.folder / f"tmp-{name}"
        scratch.mkdir(exist_ok=True)
        machine = {key: value for key, value in os.environ.items() if key != "DJANGO_SETTINGS_MODULE"}
        machine |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(scratch),
        }
        # The image's user is not root, but the tests' may be.
        machine["PYTHONWARNINGS"] = "ignore:You're running the worker with superuser"
        own = {key: self._localised(value, name) for key, value in service["environment"].items()}
        return service, {"cwd": self.folder, "env": machine | own | self.variables}

    def run(self, name, *command):
        """To its end: the service's own command, or another in its environment."""
        service, how = self._how(name)
        words = [self._localised(word, name) for word in command or service["command"]]
        return subprocess.run(words, capture_output=True, text=True, timeout=300, **how)

    def start(self, name):
        """`web#2` is a second `web`, started as in the first release."""
        service, how = self._how(name)
        command = GUNICORN if name == "web#2" else service["command"]
        with open(self.folder / f"{name}.log", "ab") as log:
            words = [self._localised(word, name) for word in command]
            self.running[name] = subprocess.Popen(
                words, stdout=log, stderr=log, start_new_session=True, **how
            )

    def kill(self, name):
        process = self.running.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def is_healthy(self, name):
        assert self.running[name].poll() is None, (self.folder / f"{name}.log").read_text()
        form, *words = self._how(name)[0]["healthcheck"]["test"]
        return self.run(name, *(["sh", "-c"] if form == "CMD-SHELL" else []), *words).returncode == 0

    def up(self, *names):
        for step in ("migrate", "models"):
            done = self.run(step)
            assert done.returncode == 0, done.stdout + done.stderr
        for name in names:
            self.start(name)
        self.token = self.run("web", "holdfast", "token").stdout.strip()
        for name in names:
            if name.startswith("web"):
                eventually(
                    lambda name=name: self.running[name].poll() is not None or self.api(name).is_ready()
                )
                assert self.running[name].poll() is None, (self.folder / f"{name}.log").read_text()

    def api(self, name="web"):
        return Http(f"http://127.0.0.1:{self.ports[name]}", self.token)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        for name in list(self.running):
            self.kill(name)
