"""Real turns and questions, from a copy of LoCoMo that the caller names."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

_UNANSWERABLE = 5


@dataclass(frozen=True)
class Turn:
    conversation: str
    speaker: str
    text: str
    at: datetime


@dataclass(frozen=True)
class Question:
    text: str
    evidence: tuple[str, ...]


def read(path: Path) -> tuple[list[Turn], list[Question]]:
    turns, questions = [], []
    for sample in json.loads(path.read_text(encoding="utf-8")):
        record, texts = sample["conversation"], {}
        for session in (name for name in record if re.fullmatch(r"session_\d+", name)):
            at = datetime.strptime(record[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            for entry in record[session]:
                if text := " ".join(entry["text"].split()):
                    texts[entry["dia_id"]] = text
                    turns.append(Turn(f"{sample['sample_id']}-{session}", entry["speaker"], text, at))
        for label in sample["qa"]:
            cited = dict.fromkeys(re.findall(r"D\d+:\d+", str(label.get("evidence"))))
            evidence = tuple(texts[turn] for turn in cited if turn in texts)
            if evidence and label["category"] != _UNANSWERABLE:
                questions.append(Question(label["question"], evidence))
    return turns, questions
