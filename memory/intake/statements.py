"""What a promoted note or fact does to those already there: it is new, it repeats one, or it revises one."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from memory.index.rows import Encoded
from memory.intake.drafts import Draft
from memory.intake.writer import MemoryWriter, arrives_late, target_of
from memory.models import Action, Event, InboxEntry, Kind, Memory, Message, Source, Space
from memory.predicates.dedup import WINDOW, digest_of, is_near, same_claim, same_metadata
from memory.predicates.paraphrases import PARAPHRASE_FROM, is_paraphrase

# What a memory can take over from a draft that repeats it.
MERGED_FIELDS = ("pinned", "slot", "category", "expires_at", "about")


@dataclass(frozen=True)
class Plan:
    draft: Draft
    at: datetime
    # The current memory that the draft repeats, the one that it names in `replaces`, and its slot's value.
    same: Memory | None
    target: Memory | None
    holder: Memory | None
    # One that says the same in words too different to merge.
    twin: Memory | None = None


def plan(writer: MemoryWriter, draft: Draft, nearest: dict[int, float], seen: int) -> Plan:
    """`nearest` was found by vector when the space was at generation `seen`."""
    at = draft.at or timezone.now()
    if target := target_of(writer.space.name, draft):
        draft = replace(draft, slot=draft.slot or target.slot)
    holder = writer.slot_holder(draft.slot)
    for memory in filter(None, (target, holder)):
        draft = replace(
            draft, category=draft.category or memory.category, pinned=draft.pinned or memory.pinned
        )
    same = _repeated(writer.space, draft, [holder] if holder else [], nearest, seen, reworded=target)
    if holder and not target and same != holder and arrives_late(at, holder):
        same = None  # It is history, and must not give the slot to a memory that says the same.
    twin = None if same or draft.slot or target else _twin(writer.space, draft, nearest)
    return Plan(draft, at, same, target, holder, twin)


def carry_out(
    writer: MemoryWriter, plan: Plan, entry: InboxEntry, encoded: Encoded | None
) -> tuple[Memory, str]:
    draft = plan.draft
    messages = Message.objects.filter(id__in=draft.message_ids, conversation__space=writer.space)
    cited = list(messages.defer("text", "blocks"))
    effects: dict[str, Any] = {}
    if plan.same:
        before = _merged_values(plan.same)
        memory = _said_again(plan.same, plan)
        after = _merged_values(memory)
        effects["changed"] = {
            name: [before[name], after[name]] for name in before if before[name] != after[name]
        }
        revised = writer.supersede(
            [plan.target, plan.holder], memory, plan.at, entry.writer, draft.message_ids
        )
    else:
        memory = _new(plan, entry, cited)
        memory.twin_of_id = (plan.twin.twin_of_id or plan.twin.id) if plan.twin else None
        revised = writer.create(memory, entry.writer, encoded, plan.target, sparing=draft.message_ids)
    effects["ended"] = [
        other.id for other in (plan.target, plan.holder) if revised and other and other != memory
    ]
    wording = "" if draft.text == memory.text else draft.text
    Source.objects.bulk_create(
        Source(
            memory=memory,
            message=message,
            writer=entry.writer,
            lane=entry.lane,
            wording=wording,
            at=plan.at,
            entry_id=entry.id,
            effects=effects if any(effects.values()) else None,
        )
        for message in cited or [None]  # type: ignore[list-item]
    )
    Event.objects.create(
        memory=memory, action=Action.SAID_AGAIN if plan.same else Action.STORED, by=entry.writer
    )
    return memory, "revised" if revised else "duplicate" if plan.same else "stored"


def revert(memory: Memory, changed: dict[str, list[Any]]) -> None:
    """Give back what it took over in a merge, as a source's `effects` has it, unless that has changed since."""
    now = _merged_values(memory)
    for name, (before, after) in changed.items():
        if now[name] == after:
            setattr(
                memory, name, datetime.fromisoformat(before) if before and name == "expires_at" else before
            )


def _merged_values(memory: Memory) -> dict[str, Any]:
    expiry = memory.expires_at and memory.expires_at.astimezone(UTC).isoformat()
    return {name: getattr(memory, name) for name in MERGED_FIELDS} | {"expires_at": expiry}


def _repeated(
    space: Space,
    draft: Draft,
    holders: list[Memory],
    nearest: dict[int, float],
    seen: int,
    reworded: Memory | None,
) -> Memory | None:
    mergeable = partial(_may_join, space, draft)

    exact = Memory.objects.filter(space=space, digest=digest_of(draft.text, draft.metadata))
    if same := next(
        filter(mergeable, [*(held for held in holders if held.text == draft.text), *exact]), None
    ):
        return same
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


def _twin(space: Space, draft: Draft, nearest: dict[int, float]) -> Memory | None:
    close = Memory.objects.filter(
        id__in=[key for key, closeness in nearest.items() if closeness >= PARAPHRASE_FROM]
    )
    for memory in sorted(close, key=lambda memory: -nearest[memory.id]):
        if _may_join(space, draft, memory) and is_paraphrase(draft.text, memory.text, nearest[memory.id]):
            return memory
    return None


def _may_join(space: Space, draft: Draft, memory: Memory) -> bool:
    # "I live in Oslo" is another claim when someone else says it.
    other_speaker = draft.speaker and memory.speaker not in ("", draft.speaker) and draft.kind != Kind.FACT
    return (
        memory.space_id == space.id
        and memory.is_in_force()
        and memory.kind != Kind.QUOTE
        and same_metadata(memory.metadata, draft.metadata)
        and (not draft.slot or memory.slot in ("", draft.slot))
        and not other_speaker
    )


def _window(space: Space, draft: Draft) -> QuerySet[Memory]:
    # Filter first: other categories, other metadata and what is no longer current must not shrink the window.
    population = Memory.objects.filter(space=space, category=draft.category, metadata=draft.metadata)
    return population.statements().in_force().order_by("-at")[:WINDOW]


def _new(plan: Plan, entry: InboxEntry, cited: list[Message]) -> Memory:
    draft = plan.draft
    last = max(cited, key=lambda message: message.position, default=None)
    return Memory(
        kind=draft.kind,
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
        standing=draft.standing,
        slot=draft.slot,
        about=draft.about,
        questions=list(draft.questions),
    )


def _said_again(same: Memory, plan: Plan) -> Memory:
    draft = plan.draft
    same.at, same.first_at = max(same.at, plan.at), min(same.first_at, plan.at)
    same.pinned = same.pinned or draft.pinned
    same.slot, same.category = same.slot or draft.slot, same.category or draft.category
    later = same.expires_at and draft.expires_at and max(same.expires_at, draft.expires_at)
    same.expires_at = draft.expires_at if draft.slot else later
    same.about = _joined(same.about, draft.about)
    return same


def _joined(about: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    return about | {
        part: about.get(part, []) + [item for item in items if item not in about.get(part, [])]
        for part, items in more.items()
    }
