"""A real server in a temporary home, for the benchmarks of agents and imports."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from holdfast_client import Holdfast, HoldfastError

HOLDFAST = str(Path(sys.executable).parent / "holdfast")
START_SECONDS = 180


@dataclass(frozen=True)
class Server:
    folder: Path
    environment: dict[str, str]
    process: psutil.Process
    api: Holdfast

    def processes(self) -> list[psutil.Process]:
        """The web server, then its job runner."""
        return [self.process, *self.process.children(recursive=True)]

    def resident_mb(self) -> float:
        return float(sum(process.memory_info().rss for process in self.processes()) / 1e6)

    def cpu_seconds(self) -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in self.processes()))

    def disk_mb(self) -> float:
        return sum(path.stat().st_size for path in (self.folder / "holdfast").glob("*.sqlite3*")) / 1e6


@contextmanager
def running(**settings: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HOLDFAST_")}
        environment |= {"HOME": name, "HOLDFAST_HOME": str(folder / "holdfast"), **settings}
        if models := os.environ.get("HOLDFAST_MODELS_DIR"):
            environment.setdefault("HOLDFAST_MODELS_DIR", models)
        command = [HOLDFAST, "up", "--no-open", "--port", "0"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            try:
                api = _client(folder / "holdfast", semantic=settings.get("HOLDFAST_EMBEDDER") != "off")
                yield Server(folder, environment, psutil.Process(process.pid), api)
            finally:
                process.terminate()


def _client(home: Path, *, semantic: bool) -> Holdfast:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        try:
            url, token = (home / "url").read_text(), (home / "token").read_text()
            api = Holdfast(url, token, lane="benchmark", timeout=START_SECONDS)
            api.remember("warm-up", "The benchmark warms the server up.")
            if api.recall("warm-up", "benchmark").raw["semantic"] == semantic:
                return api
        except (FileNotFoundError, HoldfastError):
            pass  # It is still starting.
        time.sleep(0.5)
    raise SystemExit(f"The server did not start within {START_SECONDS} s.")
