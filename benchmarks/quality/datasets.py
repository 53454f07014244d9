"""Loaders for the labelled sets. The public ones are not part of the project: their paths are arguments."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

OWN_DATA = Path(__file__).resolve().parent.parent / "data"
LOCOMO_FITTED = 5
PREFERENCES_HELD_OUT = 20
_LONG_WORD = re.compile(r"[a-z]{4,}")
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
    """With no evidence, the turn needs no memory. `before` are its conversation's roles and texts so far."""

    text: str
    evidence: tuple[str, ...]
    before: tuple[tuple[str, str], ...] = ()
    # Set if those are stored in the space under this name.
    conversation: str = ""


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


def preferences(folder: Path) -> tuple[list[Corpus], list[Corpus]]:
    """PrefEval's conversations, dealt to people: the first twenty of each topic to five, the rest to three more."""
    topics = [_read(path) for path in sorted(folder.glob("*.json"))]
    held_out = [[item for topic in topics for item in topic[:PREFERENCES_HELD_OUT][n::5]] for n in range(5)]
    others = [[item for topic in topics for item in topic[PREFERENCES_HELD_OUT:][n::3]] for n in range(3)]
    people = [_person(f"person-{number}", items) for number, items in enumerate(held_out + others)]
    return people[:5], people[5:]


def _person(name: str, items: list[dict[str, Any]]) -> Corpus:
    """The evidence is the user's sentence that shares most words with the stated preference."""
    entries, questions = [], []
    for day, item in enumerate(items):
        exchanges = [each for each in item["conversation"].values() if isinstance(each, dict)]
        said = [
            Entry(exchange[role], NOTES_DAY + timedelta(day), f"c{day:02}", role)
            for exchange in exchanges
            for role in ("user", "assistant")
            if exchange.get(role)
        ]
        stated = set(_LONG_WORD.findall(item["preference"].lower()))
        sentences = [
            each for entry in said if entry.role == "user" for each in re.split(r"(?<=[.!?])\s+", entry.text)
        ]
        shared = [len(stated.intersection(_LONG_WORD.findall(each.lower()))) for each in sentences]
        questions.append(Question(item["question"], (flat(sentences[shared.index(max(shared))]),)))
        entries += said
    return Corpus(name, tuple(entries), tuple(questions))


def follow_ups(path: Path) -> list[Corpus]:
    """MTRAG's answers as notes, one space for each collection. The turns before each question are there too."""
    tasks, corpora = _rows(path), []
    for collection in sorted({task["collection"] for task in tasks}):
        entries, questions = [], []
        for number, task in enumerate(task for task in tasks if task["collection"] == collection):
            before = tuple((message["role"], message["content"]) for message in task["before"])
            entries += [
                Entry(task["answer"], NOTES_DAY),
                *(Entry(text, NOTES_DAY, f"c{number}", role) for role, text in before),
            ]
            questions += (
                [Question(task["turn"], (flat(task["answer"]),), before, f"c{number}")] if before else []
            )
        corpora.append(Corpus(f"follow-ups-{collection}", tuple(entries), tuple(questions)))
    return corpora


def own_turns() -> list[Corpus]:
    """The model-labelled spaces in benchmarks/data/turns."""
    corpora = []
    for path in sorted((OWN_DATA / "turns").glob("*.yaml")):
        data = yaml.safe_load(path.read_bytes())
        entries = [Entry(text, NOTES_DAY + timedelta(day)) for day, text in enumerate(data.get("notes", ()))]
        for day, messages in enumerate(data.get("conversations", ())):
            entries += [
                Entry(text, NOTES_DAY + timedelta(day), f"c{day:02}", role)
                for role, text in _roles_and_texts(messages)
            ]
        questions = (
            Question(turn["say"], tuple(map(flat, turn["needs"])), _roles_and_texts(turn.get("before", ())))
            for turn in data["turns"]
        )
        corpora.append(Corpus(path.stem, tuple(entries), tuple(questions)))
    return corpora


def _roles_and_texts(messages: Iterable[dict[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple(pair for message in messages for pair in message.items())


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
