"""A search of the map: what recall ranks best, and every other memory that holds the words."""

from dataclasses import dataclass

from memory.browse.memories import saying
from memory.map.listing import Filters
from memory.models import Space
from memory.recall import profiles
from memory.recall.request import Filter, RecallRequest
from memory.recall.search import search
from memory.receipts.outcomes import Outcome

# Recall offers a long tail, for a budget to cut. Lit, it would scatter over the whole map.
BEST = 10
_SHARE_OF_BEST = 0.1


@dataclass(frozen=True)
class Hits:
    # Best first.
    ranked: list[int]
    mentions: list[int]
    notices: tuple[str, ...]

    @property
    def ids(self) -> list[int]:
        return list(dict.fromkeys(self.ranked + self.mentions))


def find(space: Space, query: str, filters: Filters) -> Hits:
    """Leaves no receipt: an operator's look around is not a turn."""
    shown = filters.apply(space)
    narrowed = Filter(
        kind=(filters.kind,) if filters.kind else (),
        category=(filters.category,) if filters.category else (),
        since=filters.earliest,
        until=filters.latest,
    )
    # Recall knows no lanes or states. Thinning its answer afterwards would often leave nothing.
    among = tuple(shown.values_list("id", flat=True)) if filters.lane or filters.state else None
    found = search(profiles.named("answer"), RecallRequest(space.name, query, filter=narrowed, among=among))
    passed = [candidate for candidate in found.candidates if candidate.relevant]
    ranked = [
        candidate.memory.id
        for place, candidate in enumerate(passed)
        if place < BEST or candidate.score >= passed[0].score * _SHARE_OF_BEST
    ]
    allowed = set(shown.filter(id__in=ranked).values_list("id", flat=True))
    notices = found.notices
    if found.outcome in (Outcome.TIMEOUT, Outcome.ERROR):
        notices += (
            "The search by meaning did not finish, so these are only the memories that hold the words.",
        )
    mentions = (
        shown.filter(saying(query, speaker="speaker")).order_by("-at", "-id").values_list("id", flat=True)
    )
    return Hits([memory_id for memory_id in ranked if memory_id in allowed], list(mentions), notices)
