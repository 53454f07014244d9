"""Puts the labelled sets into the store that HOLDFAST_HOME names, through the product's own intake."""

import os
import random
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
# An import's context keys are blended.
AS_IMPORT = bool(os.environ.get("QUALITY_AS_IMPORT"))

LOCOMO_FIT, LOCOMO_TEST, MIXED = "LoCoMo, first five", "LoCoMo, last five", "LoCoMo with notes"
NOTES, CHATS, CODING, CROWDED = (
    "technical notes",
    "user-assistant chats",
    "coding agent",
    "coding agent, among other chats",
)
PREFERENCES_FIT, PREFERENCES, FOLLOW_UPS = "preferences, fitted", "preferences", "follow-ups"
PERSONAL, WORK, FOREIGN, SMALL = (
    "everyday turns",
    "turns at work",
    "turns in other languages",
    "spaces of a few notes",
)
ONLY_FITTED = (MIXED, LOCOMO_FIT, PREFERENCES_FIT)
# Which prompts have nothing to do with which set. The chats are about too many things for any list.
ABOUT_LIFE, ABOUT_SOFTWARE = (
    (LOCOMO_FIT, LOCOMO_TEST, MIXED, PREFERENCES_FIT, PREFERENCES, FOLLOW_UPS),
    (NOTES, CODING),
)
STRAY_PROMPTS = 60


@dataclass(frozen=True)
class Case:
    kind: str
    space: str
    question: Question
    # Cases of one fold are left out of a fit together. None: never fitted on.
    fold: int | None


def all_cases(data: Path) -> list[Case]:
    """A dialogue, chat or person is in one fold as a whole. Where a set is one space, its questions are dealt out."""
    locomo = data / "locomo" / "locomo10.json"
    cases = held_out_cases(locomo)
    for fold, dialogue in enumerate(datasets.locomo(locomo)[: datasets.LOCOMO_FITTED]):
        cases += _cases(LOCOMO_FIT, dialogue, fold)
        cases += _cases(MIXED, _with_notes(dialogue), fold)[::4]
    cases += notes_cases(data / "sediment")
    held_out, fitted = datasets.preferences(data / "prefeval")
    cases += [case for person in held_out for case in _cases(PREFERENCES, person, None)]
    cases += [case for fold, person in enumerate(fitted) for case in _cases(PREFERENCES_FIT, person, fold)]
    cases += [
        case
        for each in datasets.follow_ups(data / "mtrag" / "turns.jsonl")
        for case in _cases(FOLLOW_UPS, each, None)
    ]
    chats = datasets.chats(data / "beam")
    for number, chat in enumerate(chats):
        cases += _cases(CHATS, chat, number % FOLDS)
    crowded = _in_a_crowd(datasets.own("coding_agent"), max(chats, key=lambda chat: len(chat.entries)))
    cases += _dealt(_cases(CROWDED, crowded, None)) + own_cases()
    return cases + _stray(cases)


def held_out_cases(locomo: Path) -> list[Case]:
    dialogues = datasets.locomo(locomo)[datasets.LOCOMO_FITTED :]
    return [case for dialogue in dialogues for case in _cases(LOCOMO_TEST, dialogue, None)]


def notes_cases(sediment: Path) -> list[Case]:
    return _dealt(_cases(NOTES, datasets.notes(sediment), None))


def own_cases() -> list[Case]:
    cases = _dealt(_cases(CODING, datasets.own("coding_agent"), None)) + _cases(
        "German", datasets.own("german"), None
    )
    for number, corpus in enumerate(datasets.own_turns()):
        kind = (
            FOREIGN
            if corpus.name.startswith("small")
            else WORK
            if corpus.name.startswith(("software", "business"))
            else PERSONAL
        )
        cases += _cases(kind, corpus, number % FOLDS)
    unrelated = [Question(prompt, ()) for prompts in datasets.off_topic().values() for prompt in prompts]
    for number, corpus in enumerate(datasets.short_notes(1)[::3] + datasets.short_notes(5)):
        asked = (*corpus.questions, *unrelated[number % 12 :: 12])
        cases += _cases(SMALL, replace(corpus, questions=asked), number % FOLDS)
    return cases


def _stray(cases: list[Case]) -> list[Case]:
    """Turns that need nothing, for the sets that have few: prompts and follow-ups from another walk of life."""

    def needless(kind: str, space: str, off_topic: str) -> list[Question]:
        asked = (case.question for case in cases if case.kind == kind and space in case.space)
        listed = (Question(prompt, ()) for prompt in datasets.off_topic()[off_topic] * 2)
        return [*listed, *(Question(question.text, (), question.before) for question in asked)]

    technical, everyday = needless(WORK, "software", "technical"), needless(PERSONAL, "personal", "everyday")
    unanswerable = [Question(case.question.text, ()) for case in cases if case.kind == CODING]
    draw, stray = random.Random(0), []
    for kind, space in dict.fromkeys((case.kind, case.space) for case in cases):
        folds = [case.fold for case in cases if (case.kind, case.space) == (kind, space)]
        if kind in ABOUT_LIFE + ABOUT_SOFTWARE:
            drawn = draw.sample(technical if kind in ABOUT_LIFE else everyday, STRAY_PROMPTS)
        elif kind == SMALL:
            drawn = draw.sample(technical + everyday, STRAY_PROMPTS // 10) + draw.sample(unanswerable, 3)
        else:
            drawn = []
        stray += [Case(kind, space, question, draw.choice(folds)) for question in dict.fromkeys(drawn)]
    return stray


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
                capture(space, conversation, messages, lane=LANE, bulk=AS_IMPORT)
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
