"""Questions put to a receipt: what the same recall gets today, and why it did not get some memory."""

from dataclasses import dataclass, fields, replace
from datetime import datetime

from django.utils import timezone

from memory.errors import Conflict, NotFound
from memory.models import ContextReset, Kind, Memory, MemoryUse, Message, State, TurnReceipt
from memory.predicates.standing import FOLLOWED
from memory.recall.packing.pack import pack
from memory.recall.profiles import LIVE, PROFILES, Profile
from memory.recall.receipts import ReceiptView
from memory.recall.request import Filter, RecallRequest
from memory.recall.results import Recalled
from memory.recall.search import search
from memory.recall.turn import recall
from memory.receipts.outcomes import Fate, Outcome

_FATE_SENTENCES = {
    Fate.PACKED: "It was in the block.",
    Fate.CUT_BY_BUDGET: "It was relevant, but others were worth more for their length and filled the budget.",
    Fate.CUT_BY_LIMIT: "It was relevant, but ranked beyond the number of candidates that the profile takes.",
    Fate.BELOW_FLOOR: "It was below the relevance floor: the turn was unlikely to need it, or to need any memory.",
    Fate.NOT_WORTH_IT: "It was relevant, but too unlikely to be needed for the characters that it would take.",
    Fate.BEYOND_SHARE: "It is pinned, but other pins that were more relevant filled the pins' share of the block.",
    Fate.PARAPHRASE: "Another memory says the same in other words, and one line is enough.",
    Fate.SAYS_NOTHING: "It only asks what this turn asks, or says that there was no record.",
    Fate.NARRATION: "It only says what the agent was about to do, or is a subagent's warm-up.",
    Fate.ALREADY_GIVEN: "This conversation had already been given it.",
    Fate.JUST_SAID: "This conversation had just said it.",
    Fate.DUPLICATE: "Another memory has the same text, and identical texts stand once.",
}
_NO_SEARCH = (Outcome.TIMEOUT, Outcome.ERROR, Outcome.UNREACHABLE)


@dataclass(frozen=True)
class Comparison:
    receipt_id: int
    recalled: Recalled
    gained: list[int]
    lost: list[int]
    kept: list[int]


def run_again(receipt: ReceiptView) -> Comparison:
    arguments = arguments_of(receipt)
    if arguments is None:
        raise Conflict("This receipt no longer holds its query, so it cannot be run again.")
    profile, request = arguments
    recalled = recall(profile, replace(request, as_of=asked_as_of(receipt)), lane=receipt.lane, trial=True)
    then = [candidate.memory.id for candidate in receipt.candidates if candidate.fate is Fate.PACKED]
    now = recalled.packed.packed_ids
    return Comparison(
        recalled.receipt_id,
        recalled,
        gained=[key for key in now if key not in then],
        lost=[key for key in then if key not in now],
        kept=[key for key in now if key in then],
    )


def asked_as_of(receipt: ReceiptView) -> datetime | None:
    """A turn that was played back, as the sample's are, has its own moment here: to it that meant "now"."""
    return None if receipt.request.as_of == receipt.created_at else receipt.request.as_of


def arguments_of(receipt: ReceiptView) -> tuple[Profile, RecallRequest] | None:
    """Without the conversation: by now it has been given this very block, which would all be left out."""
    if not receipt.detailed:
        return None
    known = {each.name for each in fields(Profile)}
    numbers = {name: value for name, value in receipt.numbers.items() if name in known}
    # A receipt from an earlier version lacks some numbers. They are today's.
    profile = replace(PROFILES.get(receipt.profile, LIVE), **numbers)
    if profile.needs_query and not receipt.query:
        return None
    return profile, replace(receipt.request, conversation="")


@dataclass(frozen=True)
class Explanation:
    cause: str
    sentence: str
    score: float | None = None
    rank: int | None = None


def why_not(receipt: ReceiptView, memory_id: int) -> Explanation:
    """From the receipt if it lists the memory, else from the memory's record, else by searching again."""
    held = _held_by_conversation(receipt, memory_id)
    for rank, candidate in enumerate(receipt.candidates, 1):
        if candidate.memory.id == memory_id and candidate.fate:
            if held and not candidate.packed:
                return replace(held, score=candidate.score, rank=rank)
            sentence = f"{_FATE_SENTENCES[candidate.fate]} {candidate.reason}"
            return Explanation(candidate.fate.value, sentence, candidate.score, rank)
    memory = Memory.objects.select_related("space").filter(id=memory_id).first()
    if memory is None:
        raise NotFound(f"There is no memory {memory_id}.")
    return _out_of_reach(receipt, memory) or held or _by_searching_again(receipt, memory)


def _held_by_conversation(receipt: ReceiptView, memory_id: int) -> Explanation | None:
    """A receipt lists only a few of what was held back, and a search today knows nothing of that conversation."""
    if not receipt.conversation or receipt.trial:
        return None
    own = {"space": receipt.space, "conversation": receipt.conversation}
    reset = ContextReset.objects.filter(**own, after_receipt__lt=receipt.id).first()
    earlier = TurnReceipt.objects.filter(**own, id__gt=reset.after_receipt if reset else 0, id__lt=receipt.id)
    given = MemoryUse.objects.filter(memory_id=memory_id, receipt_id__in=earlier.values("id"))
    if use := given.order_by("-receipt_id").first():
        return Explanation(
            Fate.ALREADY_GIVEN.value,
            f"This conversation had already been given it, in turn {use.receipt_id}.",
        )
    said = Message.objects.filter(
        conversation__space__name=receipt.space,
        conversation__name=receipt.conversation,
        recorded_at__lte=receipt.created_at,
        position__gte=reset.after_position if reset else 0,
    )
    recent = said.order_by("-position").values_list("conversation_id", "position")
    place = Memory.objects.filter(id=memory_id).values_list("conversation_id", "position").first()
    if place in list(recent[: receipt.numbers.get("recent_messages", 0)]):
        return Explanation(Fate.JUST_SAID.value, _FATE_SENTENCES[Fate.JUST_SAID])
    return None


def _out_of_reach(receipt: ReceiptView, memory: Memory) -> Explanation | None:
    if memory.space.name not in receipt.spaces:
        asked = ", ".join(f"“{name}”" for name in receipt.spaces)
        return Explanation(
            "other_space", f"It is in the space “{memory.space.name}”, and this turn asked {asked}."
        )
    if memory.state == State.ERASED:
        return Explanation("erased", "It has been erased, so it can no longer be compared with the query.")
    if receipt.outcome in _NO_SEARCH:
        return Explanation("no_search", f"This turn got nothing at all: {receipt.outcome.label}.")
    as_of = receipt.request.as_of
    moment = as_of or receipt.created_at
    if as_of and memory.first_at > as_of:
        return Explanation(
            "after_as_of", f"It dates from {_when(memory.first_at)}, after the turn's `as_of`."
        )
    if memory.recorded_at > receipt.created_at:
        return Explanation(
            "recorded_later", f"It was recorded after this turn, on {_when(memory.recorded_at)}."
        )
    if memory.ended_at and memory.ended_at <= moment:
        return Explanation(memory.state, f"It was {memory.state} on {_when(memory.ended_at)}.")
    if memory.expires_at and memory.expires_at <= moment:
        return Explanation("expired", f"It expired on {_when(memory.expires_at)}.")
    if field := _failed_field(receipt.request.filter, memory):
        return Explanation("filtered_out", f"The turn's filter left it out by `{field}`.")
    return None


def _failed_field(wanted: Filter, memory: Memory) -> str | None:
    passes = {
        "kind": not wanted.kind or memory.kind in wanted.kind,
        "category": not wanted.category or memory.category in wanted.category,
        "role": not wanted.role or memory.role in wanted.role,
        "since": not wanted.since or memory.at >= wanted.since,
        "until": not wanted.until or memory.at <= wanted.until,
        "metadata": wanted.metadata.items() <= memory.metadata.items(),
    }
    return next((field for field, passed in passes.items() if not passed), None)


def _by_searching_again(receipt: ReceiptView, memory: Memory) -> Explanation:
    arguments = arguments_of(receipt)
    if arguments is None:
        return Explanation("no_detail", "This receipt no longer holds its query, so there is no telling.")
    profile, request = arguments
    profile = replace(profile, synthesis=False)
    if (
        not profile.needs_query
        and memory.kind == Kind.QUOTE
        and not memory.pinned
        and memory.standing not in FOLLOWED
    ):
        return Explanation(
            "not_for_opening",
            "An opening holds standing memories, episodes, notes and facts. This is a quote.",
        )
    if memory.kind == Kind.EPISODE and memory.kind not in request.filter.kind:
        sentence = (
            "An episode is given for its time, its files or its commands. This turn asked for none of its."
        )
        return Explanation("not_asked_for", sentence)
    if profile.kinds and memory.kind not in profile.kinds:
        return Explanation("not_asked_for", f"The profile “{profile.name}” gives no {memory.kind}s.")
    # A memory that has ended since can only be searched for as of the turn.
    as_of = request.as_of or (None if memory.state == State.CURRENT else receipt.created_at)
    found = search(profile, replace(request, as_of=as_of, now=receipt.created_at), include=[memory.id])
    for rank, candidate in enumerate(pack(profile, found).candidates, 1):
        if candidate.memory.id != memory.id or candidate.fate is None:
            continue
        if candidate.packed:
            sentence = "It was not among that turn's best candidates, but the same query would get it today."
            return Explanation("would_be_packed", f"{sentence} {candidate.reason}", candidate.score, rank)
        sentence = (
            f"Going by a search of today's memory: {_FATE_SENTENCES[candidate.fate]} {candidate.reason}"
        )
        return Explanation(candidate.fate.value, sentence, candidate.score)
    if not profile.needs_query:
        return Explanation(Fate.CUT_BY_LIMIT.value, "Pinned and more recent memories took all the places.")
    return Explanation(
        "not_searched", "A search of today's memory did not reach it: the index may be warming."
    )


def _when(moment: datetime) -> str:
    return f"{moment.astimezone(timezone.get_default_timezone()):%Y-%m-%d at %H:%M %Z}"
