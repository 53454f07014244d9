"""Loaders for the labelled sets. The public ones are not part of the project: their paths are arguments."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

OWN_DATA = Path(__file__).resolve().parent.parent / "data"
LOCOMO_FITTED = 5
LONGEST_QUOTE = 1_000
NO_ANSWER = 5
NOTES_DAY = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Entry:
    """A message, or without a conversation a note."""

    text: str
    at: datetime
    conversation: str = ""
    role: str = "user"
    speaker: str = ""


@dataclass(frozen=True)
class Question:
    text: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    """The contents of one space, and the questions put to it."""

    name: str
    entries: tuple[Entry, ...]
    questions: tuple[Question, ...]


def flat(text: str) -> str:
    return " ".join(text.split())


def locomo(path: Path) -> list[Corpus]:
    return [_locomo_dialogue(sample) for sample in _read(path)]


def _locomo_dialogue(sample: dict[str, Any]) -> Corpus:
    talk, turns = sample["conversation"], {}
    for number in sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key)):
        stamp = talk[f"session_{number}_date_time"]
        said = datetime.strptime(stamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in talk[f"session_{number}"]:
            if text := flat(turn["text"]):
                turns[turn["dia_id"]] = Entry(text, said, f"s{number}", "user", turn["speaker"])
    questions = []
    for item in sample["qa"]:
        cited = dict.fromkeys(re.findall(r"D\d+:\d+", str(item.get("evidence"))))
        evidence = tuple(turns[key].text for key in cited if key in turns)
        if evidence and item["category"] != NO_ANSWER:
            questions.append(Question(item["question"], evidence))
    return Corpus(sample["sample_id"], tuple(turns.values()), tuple(questions))


def notes(folder: Path) -> Corpus:
    """Without the easy queries, which copy the words of their note."""
    texts = {row["id"]: flat(row["content"]) for row in _rows(folder / "memories.jsonl")}
    questions = tuple(
        Question(row["query"], tuple(texts[key] for key in row["expected"]))
        for row in _rows(folder / "queries.jsonl")
        if row["difficulty"] != "easy"
    )
    return Corpus("notes", tuple(Entry(text, NOTES_DAY) for text in texts.values()), questions)


def successions(folder: Path) -> list[Corpus]:
    """Notes that outdate each other, a day apart. The evidence is the one that holds now."""
    return [
        Corpus(
            row["id"],
            tuple(
                Entry(step["content"], NOTES_DAY + timedelta(1 + step["timestamp"]))
                for step in row["sequence"]
            ),
            (Question(row["query"], (row["sequence"][row["expected_rank_1"]]["content"],)),),
        )
        for row in _rows(folder / "temporal.jsonl")
    ]


def chats(folder: Path) -> list[Corpus]:
    return [_chat(each) for each in sorted(folder.iterdir()) if each.is_dir()]


def _chat(folder: Path) -> Corpus:
    """Only the user's turns of one passage count as evidence: the labels name whole messages."""
    messages: dict[str, Entry] = {}
    at = datetime(2024, 1, 1, tzinfo=UTC)
    for batch in _read(max(folder.glob("chat*.json"))):
        for message in (message for exchange in batch["turns"] for message in exchange):
            if re.fullmatch(r"[A-Z][a-z]+-\d\d?-\d{4}", message.get("time_anchor") or ""):
                at = datetime.strptime(message["time_anchor"], "%B-%d-%Y").replace(tzinfo=UTC)
            if text := flat(message["content"].partition("->->")[0]):
                messages[str(message["id"])] = Entry(text, at, f"s{batch['batch_number']}", message["role"])
    questions = []
    for group in _read(folder / "probing_questions" / "probing_questions.json").values():
        for item in group:
            cited = [
                messages[key] for key in dict.fromkeys(_ids(item.get("source_chat_ids"))) if key in messages
            ]
            evidence = tuple(
                each.text for each in cited if each.role == "user" and len(each.text) <= LONGEST_QUOTE
            )
            if evidence:
                questions.append(Question(item["question"], evidence))
    return Corpus(f"beam-{folder.name}", tuple(messages.values()), tuple(questions))


def _ids(nested: Any) -> Iterator[str]:
    if isinstance(nested, dict | list):
        for part in nested.values() if isinstance(nested, dict) else nested:
            yield from _ids(part)
    elif nested is not None:
        yield str(nested)


def own(name: str) -> Corpus:
    """One of the model-labelled sets in benchmarks/data."""
    data = _read(OWN_DATA / f"{name}.json")
    entries = tuple(
        Entry(
            turn["text"],
            datetime.fromisoformat(turn["at"]),
            conversation["name"],
            turn["role"],
            "" if turn["speaker"] == turn["role"] else turn["speaker"],
        )
        for conversation in data["conversations"]
        for turn in conversation["turns"]
    )
    questions = tuple(
        Question(item["text"], tuple(flat(piece["text"]) for piece in item["evidence"]))
        for item in data["questions"]
    )
    return Corpus(name, entries, questions)


def short_notes(size: int) -> list[Corpus]:
    """One-line notes with terse or indirect questions, dealt into spaces of `size` notes."""
    rows = _read(OWN_DATA / "short_notes.json")
    return [
        Corpus(
            f"short-notes-{size}-{start}",
            tuple(Entry(row["note"], NOTES_DAY) for row in rows[start : start + size]),
            tuple(
                Question(query, (row["note"],))
                for row in rows[start : start + size]
                for query in row["queries"]
            ),
        )
        for start in range(0, len(rows), size)
    ]


def off_topic() -> dict[str, list[str]]:
    return dict(_read(OWN_DATA / "off_topic.json"))


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
