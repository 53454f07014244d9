"""Counts of turns that can be added up across hours and lanes."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple

from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.utils import timezone

from memory.models import TurnReceipt
from memory.predicates.starvation import FIRST_CONTACT_TURNS, Chances
from memory.receipts.outcomes import Outcome

# Latencies are counted in steps of a tenth, since percentiles themselves cannot be added up.
LATENCY_STEP = 1.1


class CountedTurn(NamedTuple):
    id: int
    space: str
    lane: str
    outcome: str
    memory_chars: int
    pinned_chars: int
    duration_ms: float
    created_at: datetime
    first_contact: bool


def turns_of(receipts: QuerySet[TurnReceipt]) -> Iterator[CountedTurn]:
    return map(CountedTurn._make, with_first_contacts(receipts).iterator())


def with_first_contacts(receipts: QuerySet[TurnReceipt]) -> QuerySet[Any, Any]:
    """Rows with the fields of a CountedTurn."""
    so_far = TurnReceipt.objects.filter(space=OuterRef("space"), created_at__lte=OuterRef("created_at"))
    first_contact = Case(
        When(
            outcome__in=(Outcome.UNKNOWN_SPACE, Outcome.SPACE_EMPTY),
            then=~Exists(so_far[FIRST_CONTACT_TURNS:]),
        ),
        default=False,
    )
    return receipts.annotate(first_contact=first_contact).values_list(*CountedTurn._fields)


def hour_of(moment: datetime) -> datetime:
    """By the local clock, so that hours add up to whole days in zones such as India's."""
    local = moment.astimezone(timezone.get_default_timezone())
    return local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)


@dataclass
class Tally:
    # The fields of a LaneHour, in the order that `add` takes them.
    COLUMNS: ClassVar = ("turns", "first_contacts", "causes", "latencies", "pins_only")

    turns: int = 0
    first_contacts: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    latencies: Counter[str] = field(default_factory=Counter)
    # Of the empty turns, those that got pinned memories all the same.
    pins_only: int = 0

    def count(self, turn: CountedTurn) -> None:
        self.turns += 1
        if turn.memory_chars == 0:
            self.causes[turn.outcome] += 1
            self.first_contacts += turn.first_contact
            self.pins_only += turn.pinned_chars > 0
        # A turn that never reached the server has no duration.
        if turn.duration_ms > 0:
            self.latencies[str(round(math.log(turn.duration_ms, LATENCY_STEP)))] += 1

    def add(
        self,
        turns: int,
        first_contacts: int,
        causes: Mapping[str, int],
        latencies: Mapping[str, int],
        pins_only: int,
    ) -> None:
        self.turns += turns
        self.first_contacts += first_contacts
        self.pins_only += pins_only
        self.causes.update(causes)
        self.latencies.update(latencies)

    def merge(self, other: "Tally") -> None:
        self.add(other.turns, other.first_contacts, other.causes, other.latencies, other.pins_only)

    def negated(self) -> "Tally":
        causes = Counter({cause: -count for cause, count in self.causes.items()})
        latencies = Counter({step: -count for step, count in self.latencies.items()})
        return Tally(-self.turns, -self.first_contacts, causes, latencies, -self.pins_only)

    def drop_zeros(self) -> None:
        self.first_contacts = max(self.first_contacts, 0)
        self.causes, self.latencies = +self.causes, +self.latencies

    @property
    def empty(self) -> int:
        return self.causes.total()

    @property
    def rate(self) -> float:
        return self.empty / self.turns if self.turns else 0.0

    @property
    def ranked_causes(self) -> list[tuple[str, int]]:
        return self.causes.most_common()

    @property
    def chances(self) -> Chances:
        excused = min(self.first_contacts + self.causes[Outcome.ALREADY_GIVEN], self.empty)
        return Chances(self.turns - excused, self.empty - excused)

    @property
    def median_ms(self) -> float | None:
        return self._latency(0.5)

    @property
    def p95_ms(self) -> float | None:
        return self._latency(0.95)

    def _latency(self, share: float) -> float | None:
        left = share * self.latencies.total()
        for step in sorted(self.latencies, key=int):
            left -= self.latencies[step]
            if left <= 0:
                return round(LATENCY_STEP ** int(step), 1)
        return None
