"""What model calls have cost, in tokens."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, F, Sum
from django.utils import timezone

from memory import counters
from memory.db import writing
from memory.llm.setup import lock_setup, named_model
from memory.models import ModelCall, Space
from memory.outcomes import Deferred
from memory.predicates.model_budget import Budget, Purpose, SpentToday, may_spend


@dataclass(frozen=True)
class Spend:
    day: date
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class BudgetUse:
    name: str
    used: int
    limit: int


def by_day(days: int = 14, space: Space | None = None) -> list[Spend]:
    calls = ModelCall.objects.filter(day__gt=timezone.localdate() - timedelta(days=days))
    if space:
        calls = calls.filter(space_id=space.id)
    totals = calls.values_list("day", "purpose").annotate(
        Count("id"), Sum("input_tokens"), Sum("output_tokens")
    )
    return [Spend(*row) for row in totals.order_by("-day", "purpose")]


def today() -> list[BudgetUse]:
    spent = _spent_today()
    return [BudgetUse(budget.value, spent.of(budget), budget.limit) for budget in Budget]


def has_called(model: str) -> bool:
    latest = ModelCall.objects.exclude(purpose=Purpose.SCORE).order_by("-id").first()
    return latest is not None and latest.model == model


def reserve(purpose: Purpose, tokens: int, space_id: int | None) -> ModelCall | Deferred:
    """Books a call's estimated input under the lock, so that parallel calls cannot share one remainder."""
    with writing():
        lock_setup()
        now = timezone.now()
        verdict = may_spend(purpose, tokens, _spent_today(), now)
        if isinstance(verdict, Deferred):
            return verdict
        return ModelCall.objects.create(
            day=timezone.localdate(now),
            at=now,
            purpose=purpose,
            model=named_model(),
            space_id=space_id,
            input_tokens=tokens,
        )


def settle(call: ModelCall, input_tokens: int, output_tokens: int, failure: str, *, seconds: float) -> None:
    with writing():
        ModelCall.objects.filter(id=call.id).update(
            input_tokens=input_tokens, output_tokens=output_tokens, failure=failure
        )
    counters.add(
        [
            *counters.MODEL_CALLS.by(1, call.purpose, failure or "ok"),
            *counters.MODEL_TOKENS.by(input_tokens, call.purpose, "input"),
            *counters.MODEL_TOKENS.by(output_tokens, call.purpose, "output"),
            *counters.MODEL_DURATION.observing(seconds, call.purpose),
        ]
    )


def _spent_today() -> SpentToday:
    calls = ModelCall.objects.filter(day=timezone.localdate()).values_list("purpose")
    return SpentToday(dict(calls.annotate(tokens=Sum(F("input_tokens") + F("output_tokens")))))
