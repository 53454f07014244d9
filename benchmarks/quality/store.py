"""Puts the labelled sets into the store that HOLDFAST_HOME names, through the product's own intake."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from django.conf import settings
from django.test import override_settings

from benchmarks.quality import datasets
from benchmarks.quality.datasets import Corpus, Entry, Question
from memory.flush import flush
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Space

LANE = "benchmark"
FOLDS = 5
NOTE_EVERY = 6
CROWD = 400
FLUSH_SECONDS = 3_600

LOCOMO_TEST, MIXED, NOTES, CODING = (
    "LoCoMo, last five",
    "LoCoMo with notes",
    "technical notes",
    "coding agent",
)
ONLY_FITTED = (MIXED,)
# Which prompts have nothing to do with which set. The chats are about too many things for either list.
OFF_TOPIC = {LOCOMO_TEST: "technical", NOTES: "everyday", CODING: "everyday"}


@dataclass(frozen=True)
class Case:
    kind: str
    space: str
    question: Question
    # Cases of one fold are left out of a fit together. None: never fitted on.
    fold: int | None


def public_cases(locomo: Path, sediment: Path, beam: Path) -> list[Case]:
    """A dialogue or chat is in one fold as a whole. Where a set is one space, its questions are dealt out."""
    cases = held_out_cases(locomo)
    for fold, dialogue in enumerate(datasets.locomo(locomo)[: datasets.LOCOMO_FITTED]):
        cases += _cases("LoCoMo, first five", dialogue, fold)
        cases += _cases(MIXED, _with_notes(dialogue), fold)[::4]
    cases += notes_cases(sediment)
    chats = datasets.chats(beam)
    for number, chat in enumerate(chats):
        cases += _cases("user-assistant chats", chat, number % FOLDS)
    crowded = _in_a_crowd(datasets.own("coding_agent"), max(chats, key=lambda chat: len(chat.entries)))
    return cases + _dealt(_cases("coding agent, among other chats", crowded, None))


def held_out_cases(locomo: Path) -> list[Case]:
    dialogues = datasets.locomo(locomo)[datasets.LOCOMO_FITTED :]
    return [case for dialogue in dialogues for case in _cases(LOCOMO_TEST, dialogue, None)]


def notes_cases(sediment: Path) -> list[Case]:
    return _dealt(_cases(NOTES, datasets.notes(sediment), None))


def own_cases() -> list[Case]:
    coding = _dealt(_cases(CODING, datasets.own("coding_agent"), None))
    return coding + _cases("German", datasets.own("german"), None)


def options(**values: Any) -> override_settings:
    """Other settings for the length of a `with`."""
    return override_settings(HOLDFAST=settings.HOLDFAST.model_copy(update=values))


def load(corpus: Corpus) -> str:
    """The name of the space that holds the corpus. One that is there from an earlier run is kept."""
    space = f"quality/{corpus.name}"
    if not Space.objects.filter(name=space).exists():
        talk = sorted(corpus.entries, key=lambda entry: entry.conversation)
        for conversation, entries in groupby(talk, lambda entry: entry.conversation):
            if conversation:
                messages = [
                    Incoming(entry.role, entry.text, name=entry.speaker, at=entry.at) for entry in entries
                ]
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


def _in_a_crowd(corpus: Corpus, chat: Corpus) -> Corpus:
    """Or the ranker would learn that replies count only in a space that has few of them."""
    return Corpus(f"{corpus.name}-in-a-crowd", corpus.entries + chat.entries[:CROWD], corpus.questions)
