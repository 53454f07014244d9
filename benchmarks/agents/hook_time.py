"""The whole-process time of `holdfast hook`, beside a bare `python -c pass`.

python -m benchmarks.agents.hook_time
"""

import argparse
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path

from benchmarks.agents.server import HOLDFAST, Server, running
from holdfast.agents.spaces import project_space
from holdfast_client import Message

SERVICES = ["billing", "search", "mail", "ledger", "gateway", "importer", "scheduler", "archive"]
TOPICS = ["retries", "timeouts", "backups", "alerts", "migrations", "caching", "logging", "quotas"]


def sentence(chance: random.Random) -> str:
    service, topic = chance.choice(SERVICES), chance.choice(TOPICS)
    return f"We changed {topic} of the {service} service in release {chance.randrange(10_000)}."


def milliseconds(
    command: list[str], payload: dict[str, str], environment: dict[str, str]
) -> tuple[float, bytes]:
    began = time.perf_counter()
    done = subprocess.run(command, input=json.dumps(payload).encode(), env=environment, capture_output=True)
    elapsed = (time.perf_counter() - began) * 1000
    if done.returncode or done.stderr:
        raise SystemExit(f"{command} failed: {done.stderr.decode()}")
    return elapsed, done.stdout


def append_turn(transcript: Path, project: Path, chance: random.Random) -> None:
    with transcript.open("a") as file:
        for role in ("user", "assistant"):
            message = {"role": role, "content": " ".join(sentence(chance) for _ in range(4))}
            line = {"type": role, "uuid": str(uuid.uuid4()), "cwd": str(project), "message": message}
            file.write(json.dumps(line) + "\n")


def one_round(server: Server, project: Path, dead_url: str, chance: random.Random) -> dict[str, float]:
    """Every case runs once in each round, so that all see the same load."""
    transcript = server.folder / f"{uuid.uuid4()}.jsonl"
    common = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(project)}
    question = f"What did we change about {chance.choice(TOPICS)} of the {chance.choice(SERVICES)} service?"
    down = server.environment | {"HOLDFAST_URL": dead_url, "HOLDFAST_HOME": str(server.folder / "down")}
    down["HOLDFAST_TOKEN"] = "unused"

    def hook(event: str, environment: dict[str, str], gives_block: bool = False, **fields: str) -> float:
        elapsed, output = milliseconds(
            [HOLDFAST, "hook"], {**common, "hook_event_name": event, **fields}, environment
        )
        if gives_block and b"additionalContext" not in output:
            raise SystemExit(f"{event} gave no block, so its time would mean nothing: {output!r}")
        return elapsed

    times = {"python -c pass": milliseconds([sys.executable, "-c", "pass"], {}, server.environment)[0]}
    times["SessionStart"] = hook("SessionStart", server.environment, True, source="startup")
    times["UserPromptSubmit"] = hook("UserPromptSubmit", server.environment, True, prompt=question)
    times["UserPromptSubmit, server down"] = hook("UserPromptSubmit", down, prompt=question)
    append_turn(transcript, project, chance)
    times["Stop, two new messages"] = hook("Stop", server.environment)
    server.api.flush(project_space(project))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--memories", type=int, default=1000)
    options = parser.parse_args()
    chance = random.Random(1)
    samples = defaultdict(list)
    with running() as server, socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        project = server.folder / "project"
        space = project_space(project)
        said = [Message(role="user", content=sentence(chance)) for _ in range(options.memories)]
        server.api.capture(space, "history", said)
        server.api.remember(space, "Releases go out on Tuesdays.", pinned=True)
        if server.api.flush(space, timeout=200).pending:
            raise SystemExit("The memories were not ready in time.")
        for number in range(options.rounds + 1):
            times = one_round(server, project, f"http://127.0.0.1:{unused.getsockname()[1]}", chance)
            for case, elapsed in times.items() if number else ():  # The first round only warms up.
                samples[case].append(elapsed)
    print(f"{options.rounds} rounds, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Process | Median (ms) | 95th percentile (ms) |\n|---|---|---|")
    for case, values in samples.items():
        print(f"| {case} | {statistics.median(values):.0f} | {statistics.quantiles(values, n=20)[-1]:.0f} |")


if __name__ == "__main__":
    main()
