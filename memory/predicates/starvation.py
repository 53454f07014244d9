"""When a lane is in trouble. It goes by counts alone, never by a lane's name."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# A space's first turns find nothing because nothing has been said yet. Later ones point to a wrong name.
FIRST_CONTACT_TURNS = 3
LEAST_TURNS = 10
LEAST_MESSAGES = 10
RECOVERY_TURNS = 10
# A lane's latest turns are judged against its earlier ones: a few if all are empty, more if only most are.
LATEST_TURNS = 30
# So many turns must be known to have passed a memory over before it counts as never used.
LEAST_PASSED_OVER = 5

MOST = 0.5
NEARLY_ALL = 0.9
GAP = 0.25
Z_95 = 1.96


@dataclass(frozen=True)
class Chances:
    """Turns that could have got memory (no first contacts, none already given), and those that did not."""

    turns: int = 0
    missed: int = 0

    @property
    def rate(self) -> float:
        return self.missed / self.turns if self.turns else 0.0

    @property
    def least_rate(self) -> float:
        """The lower end of Wilson's 95% interval: what so few turns can prove."""
        if not self.turns:
            return 0.0
        pull = Z_95**2 / self.turns
        spread = math.sqrt(pull * self.rate * (1 - self.rate) + pull**2 / 4)
        return (self.rate + pull / 2 - spread) / (1 + pull)


def yardstick(others: Iterable[Chances]) -> Chances:
    """The other lanes as one. A lane that gets nothing is left out, or it would hide a second such lane."""
    fed = [lane for lane in others if lane.least_rate < NEARLY_ALL]
    return Chances(sum(lane.turns for lane in fed), sum(lane.missed for lane in fed))


def is_starved(lane: Chances, others: Chances) -> bool:
    """Surely empty on most turns and far more often than the others, or on nearly all whatever they do."""
    if lane.turns < LEAST_TURNS:
        return False
    if lane.least_rate >= NEARLY_ALL:
        return True
    return others.turns >= LEAST_TURNS and lane.least_rate >= max(MOST, others.rate + GAP)


def has_failed_lately(latest_missed: Sequence[bool], whole: Chances, all_faults: bool) -> bool:
    """Against its own past, which in a week's count would hide an outage for days. The latest turn comes first.

    `all_faults`: none of the last LEAST_TURNS was merely without a relevant memory.
    """

    def against_the_past(turns: int) -> bool:
        latest = Chances(len(latest_missed[:turns]), sum(latest_missed[:turns]))
        return is_starved(latest, Chances(whole.turns - latest.turns, whole.missed - latest.missed))

    if sum(latest_missed[:LEAST_TURNS]) == LEAST_TURNS:
        never_fed = whole.missed == whole.turns
        if all_faults or never_fed or against_the_past(LEAST_TURNS):
            return True
    return any(latest_missed[:LEAST_TURNS]) and any(map(against_the_past, (LATEST_TURNS // 2, LATEST_TURNS)))


def is_silent(live_messages: int, turns: int) -> bool:
    """It captures live turns, but never asks for memory."""
    return turns == 0 and live_messages >= LEAST_MESSAGES


def has_recovered(latest_chars: Sequence[int]) -> bool:
    """By the sizes of a starved lane's latest blocks: it is fed again, though its window shows the gap."""
    return len(latest_chars) >= RECOVERY_TURNS and all(latest_chars[:RECOVERY_TURNS])


def is_never_used(judged: int, used: int) -> bool:
    """Of a memory, by the turns that were given it and whose reply or feedback is known."""
    return judged >= LEAST_PASSED_OVER and not used


def uses_nothing(judged: int, used: int) -> bool:
    """Of a lane: surely nearly all of its blocks go unused. Not all, as the estimate has false alarms."""
    return Chances(judged, judged - used).least_rate >= NEARLY_ALL
