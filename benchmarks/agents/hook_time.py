"""The whole-process time of `holdfast hook`, beside a bare `python -c pass`.

python -m benchmarks.agents.hook_time
"""

import argparse
import json
import os
import random
import resource
import socket
import statistics
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.agents.server import HOLDFAST, Server, running
from holdfast.agents.programs import CODEX, GEMINI
from holdfast_client import Message
from memory.projects.spaces import project_space

SERVICES = ["billing", "search", "mail", "ledger", "gateway", "importer", "scheduler", "archive"]
TOPICS = ["retries", "timeouts", "backups", "alerts", "migrations", "caching", "logging", "quotas"]


def sentence(chance: random.Random) -> str:
    service, topic = chance.choice(SERVICES), chance.choice(TOPICS)
    return f"We changed {topic} of the {service} service in release {chance.randrange(10_000)}."


class Run(NamedTuple):
    elapsed_ms: float
    cpu_ms: float
    output: bytes


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], payload: dict[str, str], environment: dict[str, str]) -> Run:
    began, cpu_before = time.perf_counter(), children_cpu_seconds()
    done = subprocess.run(command, input=json.dumps(payload).encode(), env=environment, capture_output=True)
    elapsed, cpu = time.perf_counter() - began, children_cpu_seconds() - cpu_before
    if done.returncode or done.stderr:
        raise SystemExit(f"{command} failed: {done.stderr.decode()}")
    return Run(elapsed * 1000, cpu * 1000, done.stdout)


def append_turn(transcript: Path, project: Path, chance: random.Random) -> None:
    with transcript.open("a") as file:
        for role in ("user", "assistant"):
            message = {"role": role, "content": " ".join(sentence(chance) for _ in range(4))}
            line = {"type": role, "uuid": str(uuid.uuid4()), "cwd": str(project), "message": message}
            file.write(json.dumps(line) + "\n")


def append_codex_turn(rollout: Path, project: Path, chance: random.Random) -> None:
    records = [] if rollout.exists() else [("session_meta", {"id": rollout.stem, "cwd": str(project)})]
    records.append(("event_msg", {"type": "task_started", "turn_id": str(uuid.uuid4())}))
    for role in ("user", "assistant"):
        records.append(("response_item", {"type": "message", "role": role, "content": sentence(chance)}))
    with rollout.open("a") as file:
        file.writelines(json.dumps({"type": kind, "payload": payload}) + "\n" for kind, payload in records)


def append_gemini_turn(chat: Path, project: Path, chance: random.Random) -> None:
    entries = [] if chat.exists() else [{"sessionId": chat.stem, "projectHash": project.name}]
    entries += [
        {"id": str(uuid.uuid4()), "type": kind, "content": sentence(chance)} for kind in ("user", "gemini")
    ]
    with chat.open("a") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in entries)


def one_round(server: Server, project: Path, dead_url: str, chance: random.Random) -> dict[str, Run]:
    """Every case runs once in each round, so that all see the same load."""
    transcript = server.folder / f"{uuid.uuid4()}.jsonl"
    common = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(project)}
    question = f"What did we change about {chance.choice(TOPICS)} of the {chance.choice(SERVICES)} service?"
    down = server.environment | {"HOLDFAST_URL": dead_url, "HOLDFAST_HOME": str(server.folder / "down")}
    down["HOLDFAST_TOKEN"] = "unused"

    def hook(
        event: str,
        environment: dict[str, str],
        gives_block: bool = False,
        agent: str = "claude-code",
        **fields: str,
    ) -> Run:
        run = timed([HOLDFAST, "hook", agent], {**common, "hook_event_name": event, **fields}, environment)
        if gives_block and b"additionalContext" not in run.output:
            raise SystemExit(f"{event} gave no block, so its time would mean nothing: {run.output!r}")
        return run

    times = {"python -c pass": timed([sys.executable, "-c", "pass"], {}, server.environment)}
    times["SessionStart"] = hook("SessionStart", server.environment, True, source="startup")
    times["UserPromptSubmit"] = hook("UserPromptSubmit", server.environment, True, prompt=question)
    times["UserPromptSubmit, server down"] = hook("UserPromptSubmit", down, prompt=question)
    append_turn(transcript, project, chance)
    times["Stop, two new messages"] = hook("Stop", server.environment)
    server.api.flush(project_space(project))
    for agent, append in ((CODEX, append_codex_turn), (GEMINI, append_gemini_turn)):
        path = server.folder / f"{uuid.uuid4()}.jsonl"
        own = {"session_id": path.stem, "transcript_path": str(path), "prompt": question}
        for event in (agent.prompt_event, agent.capture_events[0]):
            append(path, project, chance)
            run = hook(event, server.environment, event == agent.prompt_event, agent.name, **own)
            times[f"{agent.name} {event}, two new messages"] = run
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
            for case, run in times.items() if number else ():  # The first round only warms up.
                samples[case].append(run)
    print(f"{options.rounds} rounds, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| process | median, ms | 95th percentile, ms | median CPU, ms |\n|---|---|---|---|")
    for case, runs in samples.items():
        elapsed = [run.elapsed_ms for run in runs]
        median, slow = statistics.median(elapsed), statistics.quantiles(elapsed, n=20)[-1]
        print(f"| {case} | {median:.0f} | {slow:.0f} | {statistics.median(run.cpu_ms for run in runs):.0f} |")


if __name__ == "__main__":
    main()
