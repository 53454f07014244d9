"""The limits on tokens and on concurrent calls. Every model call asks here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from enum import StrEnum

from django.conf import settings
from django.utils import timezone

from memory.outcomes import Allowed, Deferred
from memory.predicates.failures import FailureCause

# Dossiers are written unasked, so they may never take what live conversations need.
DOSSIER_SHARE = 0.1


class Budget(StrEnum):
    DAILY = "daily"
    HISTORY = "history"

    @property
    def limit(self) -> int:
        options = settings.HOLDFAST
        return int(options.history_tokens if self is Budget.HISTORY else options.daily_tokens)

    @property
    def variable(self) -> str:
        return f"HOLDFAST_{self.upper()}_TOKENS"


class Purpose(StrEnum):
    EXTRACTION = "extraction"
    HISTORY = "history"
    DOSSIER = "dossier"
    SUMMARY = "summary"
    SYNTHESIS = "synthesis"
    CHAT = "chat"
    PROBE = "probe"
    SCORE = "score"

    @property
    def budget(self) -> Budget:
        return Budget.HISTORY if self is Purpose.HISTORY else Budget.DAILY


@dataclass(frozen=True)
class SpentToday:
    by_purpose: Mapping[str, int]

    def of(self, budget: Budget) -> int:
        return sum(self.by_purpose.get(purpose, 0) for purpose in Purpose if purpose.budget is budget)


def may_spend(purpose: Purpose, tokens: int, spent: SpentToday, now: datetime) -> Allowed | Deferred:
    budget = purpose.budget
    fits = spent.of(budget) + tokens <= budget.limit
    if purpose is Purpose.DOSSIER:
        fits = fits and spent.by_purpose.get(purpose, 0) + tokens <= budget.limit * DOSSIER_SHARE
    return Allowed() if fits else Deferred(FailureCause.TOKEN_BUDGET, until=next_midnight(now))


def call_slots(purpose: Purpose) -> range:
    """The numbered slots that a call may take, in the order to try them. A call holds one while it runs."""
    cap = settings.HOLDFAST.model_concurrency
    # Slot 0 is kept for what someone is waiting for.
    first = 1 if purpose in (Purpose.HISTORY, Purpose.DOSSIER) and cap > 1 else 0
    return range(first, cap)[::-1]


def estimated_tokens(text: str) -> int:
    """By bytes, so that scripts which cost a token for each character are not undercounted."""
    return len(text.encode(errors="replace")) // 3 + 1


def next_midnight(now: datetime) -> datetime:
    tomorrow = timezone.localdate(now) + timedelta(days=1)
    return datetime.combine(tomorrow, time.min, timezone.get_current_timezone())
