"""Puts the labelled sets into the store that HOLDFAST_HOME names, through the product's own intake."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from benchmarks.quality import datasets
from benchmarks.quality.datasets import Corpus, Entry, Question
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.flush import flush
from memory.intake.remember import submit
from memory.models.spaces import Space

LANE = "benchmark"
FOLDS = 5
NOTE_EVERY = 6
FLUSH_SECONDS = 3_600


@dataclass(frozen=True)
class Case:
    kind: str
    space: str
    question: Question
    # Cases of one fold are left out of a fit together. None: never fitted on.
    fold: int | None


def load_cases(locomo: Path | None, sediment: Path | None, beam: Path | None) -> list[Case]:
    """A dialogue or chat is a fold as a whole. Where a set is one space, its questions are dealt out."""
    cases: list[Case] = []
    if locomo:
        dialogues = datasets.locomo(locomo)
        for fold, dialogue in enumerate(dialogues[: datasets.LOCOMO_FITTED]):
            cases += _cases("LoCoMo, first five", dialogue, fold)
            cases += _cases("LoCoMo with notes", _with_notes(dialogue), fold)[::4]
        for dialogue in dialogues[datasets.LOCOMO_FITTED :]:
            cases += _cases("LoCoMo, last five", dialogue, None)
    if sediment:
        cases += _dealt(_cases("technical notes", datasets.notes(sediment), None))
    for number, chat in enumerate(datasets.chats(beam) if beam else ()):
        cases += _cases("user-assistant chats", chat, number % FOLDS)
    cases += _dealt(_cases("coding agent", datasets.own("coding_agent"), None))
    return cases + _cases("German", datasets.own("german"), None)


def load(corpus: Corpus) -> str:
    """The name of the space that holds the corpus. One that is there from an earlier run is kept."""
    space = f"quality/{corpus.name}"
    if not Space.objects.filter(name=space).exists():
        talk = sorted(corpus.entries, key=lambda entry: entry.conversation)
        for conversation, entries in groupby(talk, lambda entry: entry.conversation):
            if conversation:
                messages = [Incoming(entry.role, entry.text, name=entry.speaker, at=entry.at) for entry in entries]
                capture(space, conversation, messages, lane=LANE)
            else:
                submit(space, [Draft(entry.text, at=entry.at) for entry in entries], lane=LANE, writer=LANE)
    left = flush(space, wait=True, timeout=FLUSH_SECONDS)
    if left.pending or left.deferred:
        raise SystemExit(f"{space}: the flush left work behind: {left}")
    return space


def _cases(kind: str, corpus: Corpus, fold: int | None) -> list[Case]:
    space = load(corpus)
    return [Case(kind, space, question, fold) for question in corpus.questions]


def _dealt(cases: list[Case]) -> list[Case]:
    """In runs, not in turn: questions that follow each other are often about the same text."""
    return [replace(case, fold=number * FOLDS // len(cases)) for number, case in enumerate(cases)]


def _with_notes(dialogue: Corpus) -> Corpus:
    """No set has notes and quotes in one space. This one teaches the ranker to put them on one scale."""
    entries = tuple(
        entry if number % NOTE_EVERY else Entry(f"{entry.speaker}: {entry.text}", entry.at)
        for number, entry in enumerate(dialogue.entries, 1)
    )
    return Corpus(f"{dialogue.name}-with-notes", entries, dialogue.questions)
