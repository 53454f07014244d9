"""A real server in a temporary home, for the benchmarks of this folder."""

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

    def resident_mb(self) -> float:
        """Of the server and its job runner together."""
        processes = [self.process, *self.process.children(recursive=True)]
        return float(sum(process.memory_info().rss for process in processes) / 2**20)

    def disk_mb(self) -> float:
        return sum(path.stat().st_size for path in (self.folder / "holdfast").glob("*.sqlite3*")) / 2**20


@contextmanager
def running() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HOLDFAST_")}
        environment |= {"HOME": name, "HOLDFAST_HOME": str(folder / "holdfast")}
        if models := os.environ.get("HOLDFAST_MODELS_DIR"):
            environment["HOLDFAST_MODELS_DIR"] = models
        command = [HOLDFAST, "up", "--no-open", "--port", "0"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            try:
                yield Server(folder, environment, psutil.Process(process.pid), _client(folder / "holdfast"))
            finally:
                process.terminate()


def _client(home: Path) -> Holdfast:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        try:
            api = Holdfast((home / "url").read_text(), (home / "token").read_text(), lane="benchmark")
            api.remember("warm-up", "The benchmark warms the server up.")
            if api.recall("warm-up", "benchmark").raw["semantic"]:
                return api
        except (FileNotFoundError, HoldfastError):
            pass  # It is still starting.
        time.sleep(0.5)
    raise SystemExit(f"The server did not start with its embedding model within {START_SECONDS} s.")
