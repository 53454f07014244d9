"""What a promoted note or fact does to those already there: it is new, it repeats one, or it revises one."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from memory.intake.drafts import Draft
from memory.intake.endings import end, latest_version
from memory.models.conversations import Message
from memory.models.inbox import InboxEntry
from memory.models.memories import Action, Event, Kind, Memory, Source, State
from memory.models.spaces import Space
from memory.predicates.dedup import WINDOW, digest_of, is_near, same_claim, same_metadata


@dataclass(frozen=True)
class Plan:
    space: Space
    draft: Draft
    at: datetime
    # The current memory that the draft repeats.
    twin: Memory | None = None
    outdated: tuple[Memory, ...] = ()
    # The slot's current value, when the draft is an older one that arrived late.
    outdated_by: Memory | None = None


def plan(space: Space, draft: Draft, nearest: list[int], seen: int) -> Plan:
    """Under the space's lock. `nearest` was found by vector when the space was at generation `seen`."""
    now = timezone.now()
    at = draft.at or now
    named = Memory.objects.filter(space=space, id=draft.replaces).first() if draft.replaces else None
    if target := named and latest_version(named):
        draft = replace(draft, slot=draft.slot or target.slot)
    slot = Memory.objects.filter(space=space, state=State.CURRENT, slot=draft.slot).exclude(slot="")
    holder = slot.first() if draft.slot else None
    outdated = tuple(dict.fromkeys(memory for memory in (target, holder) if memory))
    for memory in outdated:
        draft = replace(
            draft, category=draft.category or memory.category, pinned=draft.pinned or memory.pinned
        )
    twin = _twin(space, draft, [memory for memory in (holder,) if memory], nearest, seen, reworded=target)
    if holder and not target and twin != holder and at < holder.at <= now:
        return Plan(space, draft, at, outdated_by=holder)
    return Plan(space, draft, at, twin, tuple(memory for memory in outdated if memory != twin))


def carry_out(plan: Plan, entry: InboxEntry, generation: int) -> tuple[Memory, str]:
    draft = plan.draft
    cited = list(
        Message.objects.filter(id__in=draft.message_ids, conversation__space=plan.space).defer(
            "text", "blocks"
        )
    )
    # The old value first: it must let go of the slot.
    for memory in plan.outdated:
        end(memory, State.REVISED, plan.at, generation, by=entry.writer, sparing=draft.message_ids)
    if draft.slot and plan.outdated:
        # If the old value was dated ahead, the one before it was due to hold until then.
        values = Memory.objects.filter(space=plan.space, slot=draft.slot, first_at__lte=plan.at)
        values.filter(ended_at__gt=plan.at).update(ended_at=plan.at, changed=generation)
    memory = _said_again(plan.twin, plan) if plan.twin else _new(plan, entry, cited)
    memory.changed = generation
    memory.save()
    if plan.outdated:
        Memory.objects.filter(id__in=[old.id for old in plan.outdated]).update(replaced_by=memory)
    wording = "" if draft.text == memory.text else draft.text
    Source.objects.bulk_create(
        Source(
            memory=memory, message=message, writer=entry.writer, lane=entry.lane, wording=wording, at=plan.at
        )
        for message in cited or [None]  # type: ignore[list-item]
    )
    Event.objects.create(
        memory=memory, action=Action.SAID_AGAIN if plan.twin else Action.STORED, by=entry.writer
    )
    if plan.outdated_by:
        _file_as_history(memory, plan.outdated_by, generation)
    return memory, "revised" if plan.outdated else "duplicate" if plan.twin else "stored"


def _twin(
    space: Space, draft: Draft, holders: list[Memory], nearest: list[int], seen: int, reworded: Memory | None
) -> Memory | None:
    now = timezone.now()

    def mergeable(memory: Memory) -> bool:
        return (
            memory.space_id == space.id
            and memory.state == State.CURRENT
            and memory.kind != Kind.QUOTE
            and (memory.expires_at is None or memory.expires_at > now)
            and same_metadata(memory.metadata, draft.metadata)
            and (not draft.slot or memory.slot in ("", draft.slot))
            # "I live in Oslo" is another claim when someone else says it.
            and (
                not (draft.speaker and memory.speaker)
                or draft.speaker == memory.speaker
                or draft.kind == Kind.FACT
            )
        )

    exact = Memory.objects.filter(space=space, digest=digest_of(draft.text, draft.metadata))
    if twin := next(
        filter(mergeable, [*(held for held in holders if held.text == draft.text), *exact]), None
    ):
        return twin
    # What was stored since the vectors were searched, by this batch too, is not among the nearest.
    meanwhile = Memory.objects.filter(space=space, changed__gt=seen).exclude(kind=Kind.QUOTE)
    recent = [*_window(space, draft).values_list("id", "text"), *meanwhile.values_list("id", "text")]
    nominated = [memory_id for memory_id, text in recent if is_near(draft.text, text)]
    nominated += nearest
    for memory in Memory.objects.filter(id__in=nominated):
        # Whoever names a slot, or a memory to replace, means the new wording.
        if memory not in (reworded, *holders) and mergeable(memory) and same_claim(draft.text, memory.text):
            return memory
    return None


def _window(space: Space, draft: Draft) -> QuerySet[Memory]:
    # Filter first: other categories, other metadata and what is no longer current must not shrink the window.
    population = Memory.objects.filter(space=space, category=draft.category, metadata=draft.metadata)
    population = population.exclude(kind=Kind.QUOTE).filter(ended_at=None)
    return population.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now())).order_by("-at")[:WINDOW]


def _new(plan: Plan, entry: InboxEntry, cited: list[Message]) -> Memory:
    draft = plan.draft
    last = max(cited, key=lambda message: message.position, default=None)
    return Memory(
        space=plan.space,
        kind=draft.kind,
        state=State.REVISED if plan.outdated_by else State.CURRENT,
        text=draft.text,
        digest=digest_of(draft.text, draft.metadata),
        category=draft.category,
        role=draft.role or (last.role if last else ""),
        speaker=draft.speaker or (last.speaker if last else ""),
        lane=entry.lane,
        metadata=draft.metadata,
        conversation_id=last.conversation_id if last else None,
        at=plan.at,
        first_at=plan.at,
        expires_at=draft.expires_at,
        pinned=draft.pinned,
        slot=draft.slot,
        about=draft.about,
        questions=list(draft.questions),
    )


def _said_again(twin: Memory, plan: Plan) -> Memory:
    draft = plan.draft
    twin.at, twin.first_at = max(twin.at, plan.at), min(twin.first_at, plan.at)
    twin.pinned = twin.pinned or draft.pinned
    twin.slot, twin.category = twin.slot or draft.slot, twin.category or draft.category
    later = twin.expires_at and draft.expires_at and max(twin.expires_at, draft.expires_at)
    twin.expires_at = draft.expires_at if draft.slot else later
    twin.about = _joined(twin.about, draft.about)
    return twin


def _joined(about: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    return about | {
        part: about.get(part, []) + [item for item in items if item not in about.get(part, [])]
        for part, items in more.items()
    }


def _file_as_history(late: Memory, holder: Memory, generation: int) -> None:
    """Fit a value that arrived late between its neighbours in time, so that `as_of` finds one value."""
    values = Memory.objects.filter(space_id=late.space_id, slot=late.slot).exclude(id=late.id)
    following = values.filter(first_at__gt=late.at).aggregate(first=Min("first_at"))["first"]
    values.filter(first_at__lte=late.at, ended_at__gt=late.at).update(ended_at=late.at, changed=generation)
    Memory.objects.filter(id=late.id).update(ended_at=following or late.at, replaced_by=holder)
