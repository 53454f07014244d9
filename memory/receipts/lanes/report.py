"""Each lane's empty rate over a window, worst first, with the starvation predicate's verdict."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.errors import Invalid
from memory.models import LaneMute, Memory
from memory.predicates import starvation
from memory.predicates.starvation import Chances
from memory.predicates.validation import checked_lane, checked_prefix
from memory.receipts.lanes import counts, usage
from memory.receipts.lanes.tally import Tally
from memory.receipts.lanes.usage import Usage
from memory.receipts.outcomes import Outcome
from memory.wording import percent

MOST_DAYS = 366

SILENT_ADVICE = "Have it recall before each turn, under the same lane name. Mute it if it should only write."
GENERAL_ADVICE = "Open its receipts to see what each turn asked for."
UNUSED_ADVICE = (
    "Check that it puts the block into its prompt. If it does, give it a profile that stops earlier."
)

FILLED_ADVICE = (
    "It asked for “{space}” before that held any memory. It does now, so this should clear by itself."
)

NO_FAULTS = (Outcome.PACKED, Outcome.BELOW_FLOOR, Outcome.ONLY_QUOTES)
NOTHING_THERE = (Outcome.UNKNOWN_SPACE, Outcome.SPACE_EMPTY)

ADVICE_BY_CAUSE: dict[str, str] = {
    Outcome.UNKNOWN_SPACE: "It asks for “{space}”, which nothing was written to. "
    "Have it ask the space that your writers use.",
    Outcome.SPACE_EMPTY: "It asks for “{space}”, which holds no memory. "
    "Look for refused or waiting entries in the pipeline.",
    Outcome.ONLY_QUOTES: "It asks “{space}” for an opening, which gives no ordinary quotes, and there is nothing else. "
    "Remember some notes, name a model that extracts facts, or have it send a query.",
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
    # Of a starved lane: why its latest turns were empty, and the space that those asked for.
    main_cause: str = ""
    asked_in_vain: str = ""
    since_filled: bool = False
    # Its latest turns, if those alone show it to be starved.
    lately: Chances | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def uses_nothing(self) -> bool:
        return starvation.uses_nothing(self.usage.judged, self.usage.used) and not self.muted

    @property
    def unused_sentence(self) -> str:
        given = f"Lane “{self.name}” was given {self.usage.chars:,} characters in {self.usage.judged:,} turns"
        return f"{given}, and by estimate used memory in {self.usage.used or 'none'} of them."

    @property
    def needs_attention(self) -> bool:
        return self.standing in (Standing.STARVED, Standing.SILENT) and not self.muted

    @property
    def is_surely_broken(self) -> bool:
        """A run of turns with nothing relevant may be no more than a change of subject."""
        return self.standing is Standing.STARVED and not (self.lately and self.main_cause in NO_FAULTS)

    @property
    def sentence(self) -> str:
        if self.standing is Standing.SILENT:
            captured = f"captured {self.live_messages:,} live messages"
            return f"Lane “{self.name}” {captured} and never asked for memory."
        whole = self.tally.chances
        if self.lately and self.lately.turns < whole.turns and whole.missed < whole.turns:
            past = Chances(whole.turns - self.lately.turns, whole.missed - self.lately.missed)
            said = f"Lane “{self.name}” got no memory on {self.lately.missed} of its last {self.lately.turns} turns"
            return f"{said}; before that it missed {percent(past.rate)}."
        said = f"Lane “{self.name}” got no memory on {self.tally.empty:,} of {self.tally.turns:,} turns"
        said += f" ({self.tally.pins_only:,} of them got only what is pinned)" * bool(self.tally.pins_only)
        return f"{said}; other lanes miss {percent(self.others.rate)}." if self.others.turns else f"{said}."

    @property
    def advice(self) -> str:
        if self.standing is Standing.SILENT:
            return SILENT_ADVICE
        advice = FILLED_ADVICE if self.since_filled else ADVICE_BY_CAUSE.get(self.main_cause, GENERAL_ADVICE)
        return advice.format(space=self.asked_in_vain)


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
    def using_nothing(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.uses_nothing]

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
    muted, used = muted_lanes(), usage.by_lane(prefix, since)

    lanes = []
    for name, tally in tallies.items():
        own_share = starvation.yardstick([chances[name]])
        others = Chances(everyone.turns - own_share.turns, everyone.missed - own_share.missed)
        standing = Standing.FED if chances[name].turns >= starvation.LEAST_TURNS else Standing.TOO_FEW
        lane = Lane(
            name, standing, tally, dict(daily[name]), others, name in muted, usage=used.get(name, Usage())
        )
        lanes.append(_judged(lane, prefix, since))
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


def _judged(lane: Lane, prefix: str, since: datetime) -> Lane:
    """Against the other lanes over the window, and by its latest turns against its own past."""
    whole = lane.tally.chances
    starved = starvation.is_starved(whole, lane.others)
    if not starved and whole.missed < starvation.LEAST_TURNS:
        return lane
    latest = counts.latest_chances(lane.name, prefix, since, starvation.LATEST_TURNS)
    if starvation.has_recovered([turn.memory_chars for turn in latest]):
        return replace(lane, standing=Standing.RECOVERED) if starved else lane
    missed = [not turn.memory_chars for turn in latest]
    faults = [turn.outcome not in NO_FAULTS for turn in latest[: starvation.LEAST_TURNS]]
    if not starved and not starvation.has_failed_lately(missed, whole, all(faults)):
        return lane
    # The cause and the space come from the same turns, or the advice would blame one space for another's fault.
    in_vain = [turn for turn in latest if not turn.memory_chars]
    causes = Counter(turn.outcome for turn in in_vain[: starvation.LEAST_TURNS])
    cause = max(causes, key=causes.__getitem__, default="")
    space = next((turn.space for turn in in_vain if turn.outcome == cause), "")
    run = len(missed) if all(missed) else missed.index(False)
    since_the_first_miss = max((place for place, miss in enumerate(missed, 1) if miss), default=0)
    span = run if run >= starvation.LEAST_TURNS else since_the_first_miss
    lately = Chances(span, sum(missed[:span]))
    return replace(
        lane,
        standing=Standing.STARVED,
        main_cause=cause,
        asked_in_vain=space,
        since_filled=cause in NOTHING_THERE and _holds_memory(space),
        lately=None if starved else lately,
    )


def _holds_memory(name: str) -> bool:
    return Memory.objects.in_force().filter(space__name=name, space__erased=False).exists()


def _sum(tallies: list[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.merge(tally)
    return total
