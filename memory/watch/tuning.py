"""What other budgets and profiles would pack for the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from memory.models import Question, Space, Watch
from memory.recall.defined_profiles import all_for, for_space
from memory.recall.packing.pack import pack
from memory.recall.profiles import Profile
from memory.recall.results import SearchResult
from memory.watch import bench
from memory.watch.questions import questions_of
from memory.watch.results import QuestionResult, expected_by
from memory.watch.switch import profile_of

BUDGETS = (250, 500, 1_000, 2_000, 4_000, 8_000, 16_000)


@dataclass(frozen=True)
class Point:
    budget: int
    asked: int
    retrieved: int
    packed: int
    mean_chars: int


@dataclass(frozen=True)
class Curve:
    profile: str
    points: list[Point]

    @property
    def best(self) -> Point:
        """The smallest budget that packs as many as any does."""
        return max(self.points, key=lambda point: (point.packed, -point.budget))


def curves(watch: Watch, names: Sequence[str] = (), budgets: Sequence[int] = ()) -> list[Curve]:
    """By default, every profile that takes a query, at the usual budgets and the watch's own."""
    names = names or [each.name for each in all_for(watch.space.name) if each.needs_query]
    budgets = sorted(set(budgets or (*BUDGETS, profile_of(watch).budget)))
    questions, now = questions_of(watch.space), timezone.now()
    return [_curve(watch.space, for_space(watch.space.name, name), budgets, questions, now) for name in names]


def _curve(
    space: Space, profile: Profile, budgets: Sequence[int], questions: Sequence[Question], now: datetime
) -> Curve:
    variants = [profile.with_budget(budget) for budget in budgets]
    results: dict[int, list[QuestionResult]] = {budget: [] for budget in budgets}
    for question in questions:
        if not (expected := expected_by(question, now)):
            continue
        # A budget reaches search only through the limit, so budgets with one limit share a search.
        searches: dict[int, SearchResult] = {}
        for variant in variants:
            if variant.limit not in searches:
                searches[variant.limit] = bench.search_for(variant, space, question, now)
            packed = pack(variant, searches[variant.limit])
            mark = bench.mark_for(expected, searches[variant.limit], packed, bool(variant.price))
            results[variant.budget].append(QuestionResult(question.id, mark, block_chars=len(packed.block)))
    return Curve(profile.name, [_point(budget, results[budget]) for budget in budgets])


def _point(budget: int, results: Sequence[QuestionResult]) -> Point:
    return Point(
        budget,
        asked=len(results),
        retrieved=sum(result.retrieved for result in results),
        packed=sum(result.packed for result in results),
        mean_chars=sum(result.block_chars for result in results) // max(len(results), 1),
    )
