"""The one record of each consumer's numbers."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from django.conf import settings

from memory.errors import Invalid
from memory.predicates.limits import LARGEST_BUDGET

MOST_CANDIDATES = 1_000


@dataclass(frozen=True)
class Profile:
    name: str
    # Characters in the block, wrapper included.
    budget: int
    # Candidates that go from search to pack.
    limit: int
    # Characters in the excerpt of a memory that does not fit whole.
    snippet: int
    # Seconds for the search. The optional stages are skipped rather than run past it.
    timeout: float
    needs_query: bool = True
    # A turn that is less likely than this to need any memory gets none.
    least_need: float = 0.1
    # The chance of being needed that a thousand characters must bring. At 0, what is relevant fills the budget.
    price: float = 0.0
    # The share of the budget for pinned memories that the turn did not ask for.
    pinned_share: float = 0.0
    # How many of a conversation's last messages count as just said.
    recent_messages: int = 40
    # Candidates shown to the reranker, if one is set up.
    rerank: int = 0
    # Memories that the graph may add.
    widen: int = 0
    # The share of the budget that derived text may take: dossiers and a synthesis, or an opening's commands.
    dossier_share: float = 0.0
    synthesis: bool = False
    # The only kinds of memory that it gives, or none for all. A request's filter narrows them further.
    kinds: tuple[str, ...] = ()

    def with_budget(self, budget: int | None) -> "Profile":
        """A larger budget raises the limit with it, or it could never be filled."""
        if budget is None:
            return self
        if not 1 <= budget <= LARGEST_BUDGET:
            raise Invalid("budget", f"must be from 1 to {LARGEST_BUDGET:,} characters")
        limit = min(max(self.limit, self.limit * budget // self.budget), MOST_CANDIDATES)
        return replace(self, budget=budget, limit=limit)

    def numbers(self) -> dict[str, Any]:
        """As JSON keeps them. Without kinds they equal those that earlier versions recorded."""
        numbers = asdict(self)
        kinds = list(numbers.pop("kinds"))
        return numbers | {"kinds": kinds} if kinds else numbers


LIVE = Profile(
    "live",
    budget=2_000,
    limit=30,
    snippet=400,
    timeout=2.0,
    least_need=0.4,
    price=0.13,
    pinned_share=0.4,
    rerank=12,
)
ANSWER = Profile("answer", budget=8_000, limit=100, snippet=600, timeout=10.0, pinned_share=0.2, rerank=30)
TOPIC = Profile(
    "topic",
    budget=16_000,
    limit=160,
    snippet=800,
    timeout=30.0,
    pinned_share=0.1,
    rerank=30,
    widen=30,
    dossier_share=0.2,
)
OPENING = Profile(
    "opening",
    budget=4_000,
    limit=80,
    snippet=400,
    timeout=2.0,
    needs_query=False,
    pinned_share=0.75,
    dossier_share=0.15,
)
PROFILES = {profile.name: profile for profile in (LIVE, ANSWER, TOPIC, OPENING)}


def named(name: str) -> Profile:
    if name not in PROFILES:
        raise Invalid("profile", f"there is none named {name[:40]!r}; choose from {', '.join(PROFILES)}")
    if name == TOPIC.name and settings.HOLDFAST.synthesis:
        return replace(TOPIC, synthesis=True)
    return PROFILES[name]


def require_profile(profile: object) -> None:
    """A consumer that forgot its profile gets an error, never an empty answer."""
    if not isinstance(profile, Profile):
        raise Invalid("profile", f"is required: one of {', '.join(PROFILES)}")
