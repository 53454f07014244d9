"""How much of what each lane was given was used, among the turns whose reply or feedback is known."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, Sum

from memory.models import TurnReceipt
from memory.predicates.scope import under


@dataclass(frozen=True)
class Usage:
    # Turns that got memory and were judged, and those of them that used some.
    judged: int = 0
    used: int = 0
    # Over the judged turns: memories used, and characters given.
    uses: int = 0
    chars: int = 0

    @property
    def rate(self) -> float | None:
        return self.used / self.judged if self.judged else None

    @property
    def chars_per_use(self) -> int | None:
        return round(self.chars / self.uses) if self.uses else None


def by_lane(prefix: str, since: datetime) -> dict[str, Usage]:
    judged = TurnReceipt.objects.filter(
        under(prefix, "space"), used_count__isnull=False, created_at__gte=since
    )
    rows = judged.values_list("lane").annotate(
        judged=Count("id"),
        used=Count("id", filter=Q(used_count__gt=0)),
        uses=Sum("used_count"),
        chars=Sum("memory_chars"),
    )
    return {lane: Usage(*counts) for lane, *counts in rows}
