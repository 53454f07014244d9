"""The tables of the quality benchmark, as Markdown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.quality import datasets, fit, scoring, store
from benchmarks.quality.datasets import Corpus
from benchmarks.quality.scoring import Scores
from benchmarks.quality.store import Case
from memory.embedding import reranker as rerankers
from memory.recall.ranking import model
from memory.recall.ranking.model import SearchMode, Weights

Folds = dict[int | None, dict[str, Weights]]
ByKind = dict[str, list[Scores]]

SMALL_SPACE_SIZES = (1, 5, 30)


def everything(locomo: Path, sediment: Path, beam: Path) -> Iterator[str]:
    cases = store.public_cases(locomo, sediment, beam) + store.own_cases()
    folds = _fitted_without_each_fold(cases)
    cases = [case for case in cases if case.kind not in store.ONLY_FITTED]
    columns = {
        "Holdfast": _cross_validated(cases, folds),
        "plain hybrid": _by_kind(cases, scoring.plain_hybrid),
    }
    with store.options(embedder="off"):
        columns["Holdfast, no embedder"] = _cross_validated(cases, folds)
    yield _evidence(columns)
    yield _silence(cases)
    yield _small_spaces()
    yield _latest_first(datasets.successions(sediment))


def reranked(locomo: Path, sediment: Path, every: int) -> str:
    """The shipped weights with and without the cross-encoder."""
    cases = store.held_out_cases(locomo) + store.notes_cases(sediment)
    columns = {"Holdfast": _by_kind(cases[::every], scoring.holdfast)}
    with store.options(reranker="english"):
        if (status := rerankers.prepare()).cause:
            raise SystemExit(status.message)
        return _evidence(columns | {"with the cross-encoder": _by_kind(cases[::every], scoring.holdfast)})


def own_sets() -> Iterator[str]:
    cases = store.own_cases()
    yield _evidence(
        {"Holdfast": _by_kind(cases, scoring.holdfast), "plain hybrid": _by_kind(cases, scoring.plain_hybrid)}
    )
    yield _silence(cases)
    yield _small_spaces()


def _fitted_without_each_fold(cases: Sequence[Case]) -> Folds:
    """Under None, for the cases that are in no fold, the fit on all folds: those are the weights that ship."""
    examples = {SearchMode.SEMANTIC: fit.examples(cases)}
    with store.options(embedder="off"):
        examples[SearchMode.KEYWORDS] = fit.examples(cases)
    return {
        fold: {
            reading: fit.fit([each for each in given if each.fold != fold])
            for reading, given in examples.items()
        }
        for fold in (None, *range(store.FOLDS))
    }


def _cross_validated(cases: Iterable[Case], folds: Folds) -> ByKind:
    def score(case: Case) -> Scores:
        with patch.object(model, "shipped", lambda: folds[case.fold]):
            return scoring.holdfast(case)

    return _by_kind(cases, score)


def _by_kind(cases: Iterable[Case], scorer: Callable[[Case], Scores]) -> ByKind:
    scores = defaultdict(list)
    for case in cases:
        scores[case.kind].append(scorer(case))
    return scores


def _evidence(columns: Mapping[str, ByKind]) -> str:
    def cell(scores: list[Scores]) -> str:
        return " / ".join(f"{mean(measure):.3f}" for measure in zip(*scores, strict=True))

    rows = [
        (kind, len(scores), *(cell(column[kind]) for column in columns.values()))
        for kind, scores in next(iter(columns.values())).items()
    ]
    return _table(("in 2,000 / in 8,000 / in the best 10", "questions", *columns), rows)


def _silence(cases: Sequence[Case]) -> str:
    prompts, rows = datasets.off_topic(), []
    for kind in dict.fromkeys(case.kind for case in cases):
        if kind in store.OFF_TOPIC:
            asked = [(case.space, case.question.text) for case in cases if case.kind == kind]
            spaces = dict.fromkeys(space for space, _ in asked)
            stray = [(space, prompt) for space in spaces for prompt in prompts[store.OFF_TOPIC[kind]]]
            rows.append((kind, scoring.silence(stray), scoring.silence(asked)))
    return _table(("empty blocks", "off-topic prompts", "real questions"), rows)


def _small_spaces() -> str:
    prompts = [prompt for listed in datasets.off_topic().values() for prompt in listed]
    rows = []
    for size in SMALL_SPACE_SIZES:
        spaces = {store.load(corpus): corpus for corpus in datasets.short_notes(size)}
        cases = [
            Case("", space, asked, None) for space, corpus in spaces.items() for asked in corpus.questions
        ]
        found = mean(scoring.holdfast(case)[0] for case in cases)
        rows.append((size, found, scoring.silence((space, prompt) for space in spaces for prompt in prompts)))
    return _table(("notes in the space", "note given", "off-topic: empty"), rows)


def _latest_first(successions: Sequence[Corpus]) -> str:
    entries = tuple(entry for corpus in successions for entry in corpus.entries)
    together = store.load(Corpus("successions", entries, ()))
    apart = [Case("", store.load(corpus), corpus.questions[0], None) for corpus in successions]
    rows = [
        ("each sequence in a space of its own", *scoring.first_place(apart)),
        ("all in one space", *scoring.first_place([replace(case, space=together) for case in apart])),
    ]
    return _table(("the note that holds now is first", "Holdfast", "plain hybrid"), rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)
    return "".join(f"| {' | '.join(line)} |\n" for line in (head, ["---"] * len(head), *cells))
