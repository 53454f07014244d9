"""What a user asked to have forgotten leaves recall at once, and waits for a person to erase or restore it."""

import time
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from more_itertools import interleave_longest, map_reduce

from memory.access import Scope, within
from memory.db import writing
from memory.errors import Conflict, NotFound
from memory.forgetting.confirming import quotes_first
from memory.forgetting.subject import Listing, memories_about, replies_to, with_echoes
from memory.intake import changes, erasure
from memory.intake.fingerprints import telling_terms
from memory.intake.forget_requests import requests_of
from memory.intake.writer import open_writer
from memory.models import Action, Event, ForgetRequest, Kind, Memory, Message, Space, State
from memory.predicates.forgetting import MOST_MEMORIES, Asked, Extent, candidates, tells_it_first

BY = "request to forget"
ROUND_SECONDS = 1.0


@dataclass(frozen=True)
class Waiting:
    request: ForgetRequest
    memories: list[Memory]
    # It asks for more than a request may take out by itself.
    asks_for_everything: bool
    subject: str


def waiting(scope: Scope) -> QuerySet[ForgetRequest]:
    """Oldest first."""
    return (
        ForgetRequest.objects.filter(within(scope))
        .select_related("space", "message__conversation")
        .order_by("id")
    )


def find_request(scope: Scope, request_id: int) -> ForgetRequest:
    if request := waiting(scope).filter(id=request_id).first():
        return request
    raise NotFound(f"No request {request_id} waits. Someone may have decided it already.")


def describe(request: ForgetRequest) -> Waiting:
    asks = candidates(request.message.text)
    subject = ", ".join(asked.subject for asked in asks if asked.extent is Extent.SUBJECT)
    return Waiting(
        request, memories_of(request), any(each.extent is Extent.EVERYTHING for each in asks), subject
    )


def memories_of(request: ForgetRequest) -> list[Memory]:
    found = Memory.objects.filter(id__in=request.memory_ids).exclude(state=State.ERASED)
    return list(found.select_related("space", "conversation").order_by("at", "id"))


def follow_requests(space: Space | None = None) -> bool:
    """Take out what each new request is about, and what has since been made of the same words. True if more is owed."""
    behind = ForgetRequest.objects.filter(
        Q(seen=None) | Q(seen__lt=F("space__generation")), space__erased=False
    )
    behind = behind.filter(space=space) if space else behind
    deadline, followed = time.monotonic() + ROUND_SECONDS, []
    owed = list(behind.select_related("space", "message").order_by(F("seen").asc(nulls_first=True), "id"))
    # Spaces take turns.
    for request in interleave_longest(*map_reduce(owed, lambda request: request.space_id).values()):
        with suppress(NotFound):  # The space was erased meanwhile.
            _follow(request)
        request.seen = request.space.generation
        followed.append(request)
        if time.monotonic() > deadline:
            break
    if followed:
        with writing():
            ForgetRequest.objects.bulk_update(followed, ["seen"])
    return len(followed) < len(owed)


def erase(request: ForgetRequest, memory_ids: list[int], by: str) -> None:
    """Those of its memories that a person chose. The others are restored."""
    chosen = set(memory_ids).intersection(request.memory_ids)
    sentences = [asked.sentence for asked in requests_of(request.message)]
    erasure.erase_memories(request.space_id, chosen, by)
    if not Memory.objects.filter(message=request.message).exists():
        erasure.erase_unquoted(request.message, sentences)
    restore(request, by)


def restore(request: ForgetRequest, by: str) -> None:
    """In one commit: a request that was still there would take its memories out again."""
    with open_writer(request.space_id):
        for current in ForgetRequest.objects.filter(id=request.id):
            others = ForgetRequest.objects.filter(space_id=request.space_id).exclude(id=request.id)
            ids = _hand_over(set(current.retired_ids), others)
            for memory in Memory.objects.filter(id__in=ids, state=State.RETIRED):
                changes.restore(memory, by)
            current.delete()


def _hand_over(retired_ids: set[int], others: QuerySet[ForgetRequest]) -> set[int]:
    """What another request is about too stays out of recall, as that one's. Returns the rest."""
    for other in others:
        if shared := retired_ids.intersection(other.memory_ids):
            others.filter(id=other.id).update(retired_ids=sorted({*other.retired_ids, *shared}))
            retired_ids = retired_ids - shared
    return retired_ids


def _follow(request: ForgetRequest) -> None:
    covered = Memory.objects.filter(_in_reach(request.message), space=request.space).exclude(
        state=State.ERASED
    )
    news = covered.filter(changed__gt=request.seen or 0).exclude(id__in=request.memory_ids)
    if request.seen is None or news.exists():
        found = {memory.id: memory for memory in _meant(request)}
        # What a person has restored since stays.
        restored = Event.objects.filter(memory__in=found, action=Action.RESTORED, at__gte=request.created_at)
        ids = set(covered.filter(id__in=found).values_list("id", flat=True))
        ids -= {*request.memory_ids, *restored.values_list("memory_id", flat=True)}
        for memory in quotes_first([found[key] for key in sorted(ids)]):
            _take_out(request, memory)


def _take_out(request: ForgetRequest, memory: Memory) -> None:
    with open_writer(request.space_id), suppress(Conflict):  # It was erased meanwhile.
        for current in ForgetRequest.objects.filter(id=request.id):
            if memory.id in current.memory_ids or len(current.memory_ids) >= MOST_MEMORIES:
                return
            if Memory.objects.filter(id=memory.id, state=State.CURRENT).exists():
                changes.retire(memory, BY)
                current.retired_ids.append(memory.id)
            current.memory_ids.append(memory.id)
            current.save(update_fields=["memory_ids", "retired_ids"])


def _in_reach(message: Message) -> Q:
    """What was said before the request, and the assistant's words after it. The user may bring it up again."""
    later_turns = Q(conversation_id=message.conversation_id, position__gt=message.position)
    said_before = Q(first_at__lte=max(message.at, message.recorded_at)) & ~(Q(kind=Kind.QUOTE) & later_turns)
    return said_before | (later_turns & Q(role="assistant"))


def _meant(request: ForgetRequest) -> list[Memory]:
    message, space = request.message, request.space
    requests = requests_of(message)
    sentences = [asked.sentence for asked in requests]
    own = list(Memory.objects.filter(message=message, text__in=sentences))
    meant = [
        found.memory
        for asked in requests
        for found in _listing(space, message, asked, own).items
        if found.sure
    ]
    # "I will not bring up your depression again" would keep it in recall.
    words = {term for memory in meant for term in telling_terms(memory.text)}
    words.update(term for asked in requests for term in telling_terms(asked.subject))
    answers = [reply for reply in replies_to(message) if words & telling_terms(reply.text)]
    drawn = Memory.objects.filter(sources__message=message)
    return [*own, *meant, *answers, *(fact for fact in drawn if words & telling_terms(fact.text))]


def _listing(space: Space, message: Message, asked: Asked, own: list[Memory]) -> Listing:
    if asked.extent is Extent.SUBJECT:
        return memories_about(space, asked.subject, apart_from=[memory.id for memory in own])
    said = Message.objects.filter(conversation_id=message.conversation_id, position__lte=message.position)
    if asked.extent is Extent.LAST_SAID:
        turns = said.filter(role="user", position__lt=message.position).exclude(text="").order_by("-position")
        last = (
            [message.id]
            if tells_it_first(message.text, asked)
            else list(turns.values_list("id", flat=True)[:1])
        )
        said = said.filter(id__in=last)
    memories = Memory.objects.filter(Q(message__in=said) | Q(sources__message__in=said)).exclude(
        state=State.ERASED
    )
    return with_echoes(
        space, [each for each in memories.distinct().order_by("-id")[:MOST_MEMORIES] if each not in own]
    )
