"""Peak memory and time of importing a large ChatGPT export, beside loading the same file with `json.load`.

python -m benchmarks.exchange.large_import --megabytes 500
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any

import psutil

from benchmarks.agents.server import HOLDFAST, running

TURNS = 24
WORDS = (
    "the kiln glaze shelf batch firing clay order invoice Friday supplier cone needs with after before "
    "café temperature schedule delivery crack test tile wheel studio class because and for is was"
)


def chat(chance: random.Random, sentences: list[str]) -> dict[str, Any]:
    """Made-up text in the export's shape, with short prompts, long replies and each node's bookkeeping."""
    nodes: dict[str, Any] = {}
    parent = None
    started = chance.uniform(1.68e9, 1.76e9)
    for turn in range(TURNS):
        key = str(uuid.UUID(int=chance.getrandbits(128)))
        text = " ".join(
            chance.choices(sentences, k=chance.randint(10, 50) if turn % 2 else chance.randint(1, 5))
        )
        message = {
            "id": key,
            "author": {"role": "assistant" if turn % 2 else "user", "name": None, "metadata": {}},
            "create_time": started + 30 * turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {"request_id": key, "parent_id": parent, "citations": [], "content_references": []},
            "recipient": "all",
        }
        nodes[key] = {"id": key, "parent": parent, "children": [], "message": message}
        parent = key
    return {
        "id": parent,
        "title": "Pottery",
        "create_time": started,
        "current_node": parent,
        "mapping": nodes,
    }


def write_export(path: Path, megabytes: int) -> int:
    """Returns the number of messages."""
    chance, chats = random.Random(0), 0
    sentences = [" ".join(chance.choices(WORDS.split(), k=14)).capitalize() + "." for _ in range(5000)]
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            file.write(("," if chats else "[") + json.dumps(chat(chance, sentences)))
            chats += 1
        file.write("]")
    return chats * TURNS


def measure(name: str, command: list[str], environment: dict[str, str], server: psutil.Process | None) -> str:
    started = time.monotonic()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=subprocess.DEVNULL)
        server_peak = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            server_peak = max(server_peak, server.memory_info().rss if server else 0)
            time.sleep(0.1)
        _, status, usage = ended
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if process.returncode:
        raise SystemExit(f"{name} failed: {printed}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    served = f", web process {server_peak / 1e6:.0f} MB" if server else ""
    times = f"{time.monotonic() - started:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of its own CPU)"
    print(f"{name}: {peak / 1e6:.0f} MB{served}, {times}", flush=True)
    return printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    megabytes = parser.parse_args().megabytes
    # A ceiling of one byte keeps the flush from making memories: this measures the way into the inbox.
    with running(HOLDFAST_EMBEDDER="off", HOLDFAST_DAILY_CEILING="1") as server:
        export = server.folder / "conversations.json"
        messages = write_export(export, megabytes)
        print(f"{export.stat().st_size / 1e6:.0f} MB, {messages:,} messages, {os.cpu_count()} cores")
        load = "import json, sys; json.load(open(sys.argv[1]))"
        measure("json.load", [sys.executable, "-c", load, str(export)], server.environment, None)
        command = [HOLDFAST, "import", str(export), "--space", "benchmark", "--json"]
        added = json.loads(measure("holdfast import", command, server.environment, server.process))["added"]
        print(f"server CPU {server.cpu_seconds():.0f} s, load {os.getloadavg()[0]:.1f}")
    if added != messages:
        raise SystemExit(f"{added:,} of {messages:,} messages were added")


if __name__ == "__main__":
    main()
