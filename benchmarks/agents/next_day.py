"""Scores the blocks that a coding agent gets on the day after real work, by the labels in data/next_day."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
import yaml

LABELS = Path(__file__).parents[1] / "data" / "next_day"
SPACE = "project/sample"
ASKED_AT = datetime(2025, 7, 21, 9, tzinfo=UTC)
RIGHT = ("helpful", "rightly empty")


def main(
    transcripts: Annotated[Path, typer.Argument(exists=True, help="The sessions of claude-code-log.")],
    part: Annotated[str, typer.Option(help="tuning or held_out.")] = "tuning",
    show: Annotated[
        str, typer.Option(help="Print the blocks of these verdicts: a regular expression.")
    ] = "^$",
) -> None:
    with TemporaryDirectory() as home:
        os.environ |= {"HOLDFAST_HOME": home, "HOLDFAST_TIME_ZONE": "UTC", "HOLDFAST_MODEL": ""}
        load(transcripts)
        report(part, show)


def load(transcripts: Path) -> None:
    from holdfast.server.boot import open_store

    open_store()
    from memory.embedding import embedder
    from memory.flush import flush
    from memory.formats import claude_code
    from memory.intake.capture import Incoming, capture
    from memory.recall.request import read_time

    embedder.prepare()
    for path in transcripts.glob("*.jsonl"):
        for each in claude_code.read_from(path, max_bytes=2**30).messages:
            message = Incoming(each.role, each.content, each.id, each.name, read_time(each.at))
            capture(SPACE, each.conversation, [message], lane=claude_code.LANE)
    flush(SPACE, wait=True, timeout=600)


def report(part: str, show: str) -> None:
    results = list(_results(yaml.safe_load((LABELS / f"{part}.yaml").read_text(encoding="utf-8"))))
    for prompt, block, verdict in results:
        if re.search(show, verdict):
            print(f"{verdict}: {prompt}\n{block}\n")
    counts = Counter(verdict for _, _, verdict in results)
    print(", ".join(f"{verdict} {count}" for verdict, count in counts.most_common()))
    print(
        f"{len(results)} prompts: {sum(counts[each] for each in RIGHT) / len(results):.0%} right, "
        f"{counts['misleading'] / len(results):.0%} misleading, "
        f"{mean(len(block) for _, block, _ in results):,.0f} characters on average"
    )


def verdict_on(block: str, label: dict[str, Any]) -> str:
    def matches(pattern: str) -> bool:
        return bool(re.search(pattern, block, re.IGNORECASE))

    if not block:
        return "wrongly empty" if label["holds"] else "rightly empty"
    if label["holds"] and all(map(matches, label["holds"])):
        return "helpful"
    return "misleading" if any(map(matches, label["misleads"])) else "noise"


def _results(labels: list[dict[str, Any]]) -> Iterator[tuple[str, str, str]]:
    from memory.recall.profiles import LIVE
    from memory.recall.request import RecallRequest
    from memory.recall.turn import recall

    for label in labels:
        block = recall(
            LIVE, RecallRequest(SPACE, label["say"], now=ASKED_AT), lane="benchmark", trial=True
        ).block
        yield label["say"], block, verdict_on(block, label)


if __name__ == "__main__":
    typer.run(main)
