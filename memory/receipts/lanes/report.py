"""Each lane's empty rate over a window, worst first, with the starvation predicate's verdict."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.errors import Invalid
from memory.models import LaneMute
from memory.predicates import starvation
from memory.predicates.starvation import Chances
from memory.predicates.validation import checked_lane, checked_prefix
from memory.receipts.lanes import counts
from memory.receipts.lanes.tally import Tally
from memory.receipts.outcomes import Outcome

MOST_DAYS = 366

SILENT_ADVICE = "Have it recall before each turn, under the same lane name. Mute it if it should only write."
GENERAL_ADVICE = "Open its receipts to see what each turn asked for."

ADVICE_BY_CAUSE: dict[str, str] = {
    Outcome.UNKNOWN_SPACE: "It asks for “{space}”, which nothing was written to. "
    "Have it ask the space that your writers use.",
    Outcome.SPACE_EMPTY: "It asks for “{space}”, which holds no memory. "
    "Look for refused or waiting entries in the pipeline.",
    Outcome.FILTERED_OUT: "Its filter matches no memory. "
    "Check the kind, category, dates and metadata that it sends.",
    Outcome.BELOW_FLOOR: "Nothing in memory is near its queries. "
    "Check that it sends the user's words as the query, and not a template or an id.",
    Outcome.CUT_BY_BUDGET: "Its budget is too small for a single memory. Raise it.",
    Outcome.TIMEOUT: "Its recalls run out of time. Its receipts show which stage is slow.",
    Outcome.ERROR: "Its recalls fail. Its receipts and the server's log name the fault.",
    Outcome.UNREACHABLE: "Its client could not reach the server. Check the address and token that it uses.",
}


class Standing(StrEnum):
    FED = "fed"
    TOO_FEW = "too_few"
    STARVED = "starved"
    RECOVERED = "recovered"
    SILENT = "silent"


@dataclass(frozen=True)
class Lane:
    name: str
    standing: Standing
    tally: Tally
    daily: dict[date, Tally]
    others: Chances
    muted: bool
    live_messages: int = 0
    last_asked_in_vain: str = ""

    @property
    def needs_attention(self) -> bool:
        return self.standing in (Standing.STARVED, Standing.SILENT) and not self.muted

    @property
    def main_cause(self) -> str:
        causes = (cause for cause, _ in self.tally.ranked_causes if cause != Outcome.ALREADY_GIVEN)
        return next(causes, "")

    @property
    def sentence(self) -> str:
        if self.standing is Standing.SILENT:
            captured = f"captured {self.live_messages:,} live messages"
            return f"Lane “{self.name}” {captured} and never asked for memory."
        said = f"Lane “{self.name}” got no memory on {self.tally.empty:,} of {self.tally.turns:,} turns"
        said += f" ({self.tally.pins_only:,} of them got only what is pinned)" * bool(self.tally.pins_only)
        return f"{said}; other lanes miss {self.others.rate:.0%}." if self.others.turns else f"{said}."

    @property
    def advice(self) -> str:
        if self.standing is Standing.SILENT:
            return SILENT_ADVICE
        return ADVICE_BY_CAUSE.get(self.main_cause, GENERAL_ADVICE).format(space=self.last_asked_in_vain)


@dataclass(frozen=True)
class LaneReport:
    prefix: str
    days: int
    since: datetime
    generated_at: datetime
    lanes: list[Lane]
    silent: list[Lane]
    total: Tally

    @property
    def troubled(self) -> list[Lane]:
        return [lane for lane in (*self.lanes, *self.silent) if lane.needs_attention]

    @property
    def dates(self) -> list[date]:
        first, last = timezone.localdate(self.since), timezone.localdate(self.generated_at)
        return [first + timedelta(days=offset) for offset in range((last - first).days + 1)]


def report(prefix: str = "", days: int = 7) -> LaneReport:
    """Over the last `days` times 24 hours, for the spaces that were asked for under a prefix."""
    if not 1 <= days <= MOST_DAYS:
        raise Invalid("days", f"must be from 1 to {MOST_DAYS}")
    prefix = checked_prefix(prefix, "space")
    now = timezone.now()
    since = now - timedelta(days=days)
    daily = counts.by_lane_and_day(prefix, since)
    tallies = {name: _sum(list(by_day.values())) for name, by_day in daily.items()}
    chances = {name: tally.chances for name, tally in tallies.items()}
    everyone = starvation.yardstick(chances.values())
    muted = muted_lanes()

    lanes = []
    for name, tally in tallies.items():
        own_share = starvation.yardstick([chances[name]])
        others = Chances(everyone.turns - own_share.turns, everyone.missed - own_share.missed)
        standing = Standing.FED if chances[name].turns >= starvation.LEAST_TURNS else Standing.TOO_FEW
        lane = Lane(name, standing, tally, dict(daily[name]), others, muted=name in muted)
        lanes.append(
            _as_starved(lane, prefix, since) if starvation.is_starved(chances[name], others) else lane
        )
    lanes.sort(key=lambda lane: (-lane.tally.rate, -lane.tally.turns, lane.name))

    silent = [
        Lane(name, Standing.SILENT, Tally(), {}, everyone, name in muted, messages)
        for name, messages in sorted(counts.live_messages(prefix, since, leave_out=list(tallies)).items())
        if starvation.is_silent(messages, turns=0)
    ]
    return LaneReport(prefix, days, since, now, lanes, silent, _sum(list(tallies.values())))


def mute(lane: str) -> None:
    with writing(receipts_alias()):
        LaneMute.objects.get_or_create(lane=checked_lane(lane))


def unmute(lane: str) -> None:
    with writing(receipts_alias()):
        LaneMute.objects.filter(lane=checked_lane(lane)).delete()


def muted_lanes() -> set[str]:
    return set(LaneMute.objects.values_list("lane", flat=True))


def _as_starved(lane: Lane, prefix: str, since: datetime) -> Lane:
    latest = counts.latest_turns(lane.name, prefix, since, starvation.RECOVERY_TURNS)
    if starvation.has_recovered([chars for _, chars in latest]):
        return replace(lane, standing=Standing.RECOVERED)
    in_vain = next((space for space, chars in latest if not chars), "")
    return replace(lane, standing=Standing.STARVED, last_asked_in_vain=in_vain)


def _sum(tallies: list[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.merge(tally)
    return total
