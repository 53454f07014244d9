"""The tables of the quality benchmark, as Markdown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TypeVar
from unittest.mock import patch

from benchmarks.quality import datasets, fit, scoring, store
from benchmarks.quality.datasets import Corpus
from benchmarks.quality.scoring import Block
from benchmarks.quality.store import Case
from memory.embedding import reranker as rerankers
from memory.recall.ranking import model
from memory.recall.ranking.model import SearchMode

Score = TypeVar("Score")
Folds = dict[int | None, dict[str, fit.Stages]]
ByKind = dict[str, list[Score]]


def everything(data: Path) -> Iterator[str]:
    cases = store.all_cases(data)
    folds = _fitted_without_each_fold(cases)
    cases = [case for case in cases if case.kind not in store.ONLY_FITTED]
    asked = [case for case in cases if case.question.evidence]
    yield _live(cases, _without_its_fold(scoring.live, folds))
    columns = {
        "Holdfast": _by_kind(asked, _without_its_fold(scoring.filled, folds)),
        "plain hybrid": _by_kind(asked, scoring.plain_hybrid),
    }
    with store.options(embedder="off"):
        columns["Holdfast, no embedder"] = _by_kind(asked, _without_its_fold(scoring.filled, folds))
    yield _filled(columns)
    yield _latest_first(datasets.successions(data / "sediment"))


def reranked(data: Path, every: int) -> str:
    """The shipped weights with and without the cross-encoder."""
    cases = store.held_out_cases(data / "locomo" / "locomo10.json") + store.notes_cases(data / "sediment")
    columns = {"Holdfast": _by_kind(cases[::every], scoring.filled)}
    with store.options(reranker="english"):
        if (status := rerankers.prepare()).cause:
            raise SystemExit(status.message)
        return _filled(columns | {"with the cross-encoder": _by_kind(cases[::every], scoring.filled)})


def own_sets() -> Iterator[str]:
    cases = store.own_cases()
    asked = [case for case in cases if case.question.evidence]
    yield _live(cases, scoring.live)
    yield _filled(
        {"Holdfast": _by_kind(asked, scoring.filled), "plain hybrid": _by_kind(asked, scoring.plain_hybrid)}
    )


def _fitted_without_each_fold(cases: Sequence[Case]) -> Folds:
    """Under None, for the cases that are in no fold, the fit on all folds: those are the weights that ship."""
    examples = {SearchMode.SEMANTIC: fit.examples(cases)}
    with store.options(embedder="off"):
        examples[SearchMode.KEYWORDS] = fit.examples(cases)
    return {
        fold: {
            mode: fit.fit([each for each in given if each.fold != fold]) for mode, given in examples.items()
        }
        for fold in (None, *range(store.FOLDS))
    }


def _without_its_fold(scorer: Callable[[Case], Score], folds: Folds) -> Callable[[Case], Score]:
    def score(case: Case) -> Score:
        with patch.object(model, "shipped", lambda: folds[case.fold]):
            return scorer(case)

    return score


def _by_kind(cases: Iterable[Case], scorer: Callable[[Case], Score]) -> ByKind[Score]:
    scores = defaultdict(list)
    for case in cases:
        scores[case.kind].append(scorer(case))
    return scores


def _live(cases: Sequence[Case], scorer: Callable[[Case], Block]) -> str:
    needless = _by_kind((case for case in cases if not case.question.evidence), scorer)
    rows = [
        (
            kind,
            len(blocks),
            _cell(blocks),
            fmean(not block.characters for block in blocks),
            fmean(not block.characters for block in needless[kind]) if needless[kind] else "",
        )
        for kind, blocks in _by_kind((case for case in cases if case.question.evidence), scorer).items()
    ]
    return _table(
        ("`live`", "turns", "found / precision / characters", "wrongly empty", "rightly empty"), rows
    )


def _filled(columns: Mapping[str, ByKind[list[Block]]]) -> str:
    rows = [
        (kind, f"{budget:,}", *(_cell([each[place] for each in column[kind]]) for column in columns.values()))
        for kind in next(iter(columns.values()))
        for place, budget in enumerate(scoring.BUDGETS)
    ]
    return _table(("`answer`: found / precision / characters", "budget", *columns), rows)


def _cell(blocks: Sequence[Block]) -> str:
    precision = fmean([block.precision for block in blocks if block.characters] or [0])
    found, characters = fmean(block.found for block in blocks), fmean(block.characters for block in blocks)
    return f"{found:.3f} / {precision:.2f} / {characters:,.0f}"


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
