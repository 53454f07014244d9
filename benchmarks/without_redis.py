"""Capture and recall while Redis is up, silent and down. Run `python -m benchmarks.without_redis` in .venv."""

import os
import signal
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.speed.figures import median, milliseconds, p99
from tests.support.environment import isolate
from tests.support.services import Postgres, Redis
from tests.support.stack import Stack

TURNS = 300


def row(api: Any, state: str) -> str:
    def capture(turn: int) -> None:
        message = {"role": "user", "content": f"Crate {turn} went to shelf {turn} while Redis was {state}."}
        api.post("capture", space="stock", lane="chat", conversation=state, messages=[message])

    def recall(turn: int) -> None:
        assert api.post("recall", space="stock", lane="chat", query=f"Where is ladder {turn % 20}?")["block"]

    captures, recalls = zip(
        *((milliseconds(capture, turn), milliseconds(recall, turn)) for turn in range(TURNS)), strict=True
    )
    figures = " | ".join(f"{median(times):.1f} / {p99(times):.1f} ms" for times in (captures, recalls))
    return f"| {state} | {figures} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres, Redis() as redis:
        isolate(os.environ, Path(scratch))
        with Stack(Path(scratch), postgres, redis, WEB_CONCURRENCY="1") as stack:
            # No workers: they would share the cores only while Redis is up, and flatter its absence.
            stack.up("web")
            api = stack.api()
            for number in range(20):
                api.post("remember", space="stock", lane="chat", text=f"Ladder {number} is in shed {number}")
            print("| Redis | capture, median / p99 | recall, median / p99 |\n|---|---|---|")
            print(row(api, "up"))
            redis.process.send_signal(signal.SIGSTOP)
            print(row(api, "silent"))
            redis.stop()
            print(row(api, "down"))


if __name__ == "__main__":
    main()
