"""Last week's real turns under a profile that is not saved yet, beside today's. It writes nothing."""

import time
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache

from django.db.models import QuerySet
from django.utils import timezone

from memory.errors import Invalid
from memory.models import DefinedProfile, MemoryUse, TurnReceipt
from memory.predicates.scope import under
from memory.recall import defined_profiles, receipts
from memory.recall.packing.pack import pack
from memory.recall.profiles import PROFILES, Profile
from memory.recall.receipts import ReceiptView
from memory.recall.results import LoadedMemory, Packed
from memory.recall.search import search
from memory.watch import bench, switch
from memory.watch.questions import questions_of
from memory.watch.results import Mark

DAYS = 7
# Someone waits for the page, so the turns and the watch each get a share of this time.
MOST_TURNS = 200
SECONDS_EACH = 10.0


@dataclass
class Side:
    chars: int = 0
    empty: int = 0
    # Of the memories that the turns are known to have used, those that this side gives.
    used: int = 0
    questions_packed: int = 0


@dataclass(frozen=True)
class LostUse:
    receipt_id: int
    query: str
    memory: LoadedMemory


@dataclass
class Replay:
    turns_in_week: int = 0
    turns: int = 0
    # Replayed turns of which it is known what they used.
    judged: int = 0
    questions_in_watches: int = 0
    questions: int = 0
    today: Side = field(default_factory=Side)
    draft: Side = field(default_factory=Side)
    lost_uses: list[LostUse] = field(default_factory=list)
    lost_questions: list[str] = field(default_factory=list)

    @property
    def chars_saved(self) -> int:
        return self.today.chars - self.draft.chars

    @property
    def share_saved(self) -> float:
        return self.chars_saved / self.today.chars if self.today.chars else 0.0


def replay(draft: DefinedProfile) -> Replay:
    """Both sides are searched anew, as of each turn, so that the profile is all that differs between them."""
    defined_profiles.check(draft)
    result, now = Replay(), timezone.now()
    _replay_turns(draft, result, now)
    _ask_watches(draft, result, now)
    return result


def _replay_turns(draft: DefinedProfile, result: Replay, now: datetime) -> None:
    profile, deadline = defined_profiles.as_profile(draft), time.monotonic() + SECONDS_EACH
    names = {draft.name, draft.base}
    if draft.is_default:
        names.add(defined_profiles.for_space(draft.prefix).name)
    week = _last_week(draft.prefix, now).filter(profile__in=names, detail__isnull=False)
    week = week.exclude(query="") if profile.needs_query else week
    result.turns_in_week = week.count()
    todays = cache(_todays)
    for receipt_id in list(week.order_by("-created_at").values_list("id", flat=True)[:MOST_TURNS]):
        if time.monotonic() > deadline:
            break
        if turn := receipts.read(receipt_id):
            _compare(turn, todays(turn.space, turn.profile, draft.base), profile, result)


def _compare(turn: ReceiptView, today: Profile, draft: Profile, result: Replay) -> None:
    uses = MemoryUse.objects.filter(receipt_id=turn.id, used__isnull=False)
    judged = dict(uses.values_list("memory_id", "used"))
    used = {memory_id for memory_id, was_used in judged.items() if was_used}
    before, after = _packed(today, turn), _packed(draft, turn)
    result.turns += 1
    result.judged += bool(judged)
    for side, packed in ((result.today, before), (result.draft, after)):
        side.chars += len(packed.block)
        side.empty += not packed.block or packed.only_pins is not None
        side.used += len(used.intersection(packed.packed_ids))
    lost = used.intersection(before.packed_ids).difference(after.packed_ids)
    result.lost_uses += [
        LostUse(turn.id, turn.query, each.memory) for each in before.candidates if each.memory.id in lost
    ]


def _packed(profile: Profile, turn: ReceiptView) -> Packed:
    # A budget that the caller sent holds under any profile.
    if turn.profile in PROFILES and turn.numbers.get("budget") != PROFILES[turn.profile].budget:
        profile = profile.with_budget(turn.numbers.get("budget"))
    # Without the conversation, which by now has been given this very block.
    as_of = turn.request.as_of or turn.created_at
    request = replace(turn.request, conversation="", as_of=as_of, now=turn.created_at)
    return pack(profile, search(bench.repeatable(profile), request))


def _ask_watches(draft: DefinedProfile, result: Replay, now: datetime) -> None:
    profile, deadline = defined_profiles.as_profile(draft), time.monotonic() + SECONDS_EACH
    if not profile.needs_query:
        return
    # As for the turns: a saved profile that nobody asks for is not today's.
    in_use = draft.name if _last_week(draft.prefix, now).filter(profile=draft.name).exists() else draft.base
    for watch in switch.switched_on(draft.prefix):
        name = watch.space.name
        today = _todays(name, None if draft.is_default else in_use, draft.base)
        for question in questions_of(watch.space):
            if time.monotonic() > deadline:
                result.questions_in_watches += 1
                continue
            before, after = (
                bench.try_question(each, watch.space, question, now) for each in (today, profile)
            )
            if before.mark is Mark.RETIRED:
                continue
            result.questions_in_watches += 1
            result.questions += 1
            result.today.questions_packed += before.packed
            result.draft.questions_packed += after.packed
            if before.packed and not after.packed:
                result.lost_questions.append(question.ask)


def _last_week(prefix: str, now: datetime) -> QuerySet[TurnReceipt]:
    return TurnReceipt.objects.filter(under(prefix, "space"), created_at__gte=now - timedelta(days=DAYS))


def _todays(space: str, name: str | None, otherwise: str) -> Profile:
    try:
        return defined_profiles.for_space(space, name)
    except Invalid:  # Not saved yet, or removed since.
        return defined_profiles.for_space(space, otherwise)
