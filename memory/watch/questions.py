"""Adding questions to a watch, and taking them away: by hand, or because what they came from was erased."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.utils import timezone
from more_itertools import sliced

from memory import spaces
from memory.db import writing
from memory.errors import Invalid, NotFound
from memory.intake.fingerprints import Fingerprints
from memory.models import Memory, Purge, Question, Space, State, Watch
from memory.predicates.limits import LARGEST_ID, NOTE_LENGTH, WATCH_QUESTIONS
from memory.predicates.redaction import clean
from memory.recall.receipts import ReceiptView
from memory.watch.results import holds, latest_revision

BATCH = 500


class Origin(StrEnum):
    WRITTEN = "written"
    RECEIPT = "receipt"
    SUGGESTED = "suggested"


@dataclass(frozen=True)
class Wanted:
    """A question to add. Its memory is named by id, by slot, or by some of its words."""

    ask: str
    memory: int | None = None
    slot: str = ""
    text: str = ""
    origin: Origin = Origin.WRITTEN
    filter: dict[str, Any] = field(default_factory=dict)
    conversation: str = ""


def questions_of(space: Space) -> list[Question]:
    return list(Question.objects.filter(watch__space=space).select_related("memory").order_by("id"))


def add(space: Space, wanted: Sequence[Wanted]) -> list[Question]:
    """Adds all that are new or, if one is wrong, none. A space's first question switches its watch on."""
    known = questions_of(space)
    drafts = [_draft(space, each, known, f"question {number}") for number, each in enumerate(wanted, 1)]
    if not any(drafts):
        return []
    with writing():
        spaces.lock(space.id)
        watch, _ = Watch.objects.get_or_create(space=space)
        present = [_identity(question) for question in questions_of(space)]
        new = {_identity(draft): draft for draft in drafts if draft and _identity(draft) not in present}
        if len(present) + len(new) > WATCH_QUESTIONS:
            raise Invalid("questions", f"a watch holds at most {WATCH_QUESTIONS}")
        for draft in new.values():
            draft.watch = watch
        Watch.objects.filter(id=watch.id).update(due_at=timezone.now())
        return Question.objects.bulk_create(new.values())


def expect(receipt: ReceiptView, memory: Memory) -> list[Question]:
    """This turn should get that memory."""
    if not receipt.query:
        raise Invalid("receipt", "has no query to ask again")
    if memory.space.name not in receipt.spaces:
        raise Invalid("memory", "is in a space that this turn did not ask")
    return add(memory.space, [from_turn(receipt, memory.id, Origin.RECEIPT)])


def from_turn(receipt: ReceiptView, memory_id: int, origin: Origin) -> Wanted:
    asked_for = receipt.request.filter.as_json()
    return Wanted(
        receipt.query, memory_id, origin=origin, filter=asked_for, conversation=receipt.conversation
    )


def remove(space: Space, question_ids: Sequence[int]) -> None:
    with writing():
        present = set(Question.objects.filter(watch__space=space).values_list("id", flat=True))
        if unknown := [each for each in question_ids if each not in present]:
            raise NotFound(f"The watch of {space.name!r} has no question {unknown[0]}.")
        Question.objects.filter(id__in=question_ids).delete()


def _identity(question: Question) -> tuple[str, int, str]:
    return question.ask, latest_revision(question.memory).id, question.phrase


def _draft(space: Space, wanted: Wanted, known: Sequence[Question], label: str) -> Question | None:
    if max(len(wanted.ask), len(wanted.text)) > NOTE_LENGTH:
        raise Invalid(label, f"ask and text must be at most {NOTE_LENGTH:,} characters")
    ask, phrase = clean(wanted.ask).strip(), clean(wanted.text).strip()
    if not ask:
        raise Invalid(label, "ask must not be empty")
    # A file is loaded again long after its memories were revised or retired: that must not be an error.
    if any(_repeats(question, ask, phrase, wanted) for question in known):
        return None
    memory = _memory_for(space, wanted, phrase, label)
    if phrase and not holds(memory.text, phrase):
        raise Invalid(label, f"memory {memory.id} does not hold the words {phrase!r}")
    return Question(
        ask=ask,
        memory=memory,
        phrase=phrase,
        origin=wanted.origin,
        filter=wanted.filter,
        conversation=wanted.conversation,
    )


def _repeats(question: Question, ask: str, phrase: str, wanted: Wanted) -> bool:
    same_memory = wanted.memory in (None, question.memory_id) and wanted.slot in ("", question.memory.slot)
    names_one = bool(wanted.memory or wanted.slot or phrase)
    return names_one and same_memory and (question.ask, question.phrase) == (ask, phrase)


def _memory_for(space: Space, wanted: Wanted, phrase: str, label: str) -> Memory:
    current = Memory.objects.filter(space=space, state=State.CURRENT)
    if wanted.memory is not None and wanted.slot:
        raise Invalid(label, "give memory or slot, not both")
    if wanted.memory is not None:
        named = Memory.objects.filter(space=space, id=min(wanted.memory, LARGEST_ID)).first()
        if named and (latest := latest_revision(named)).state == State.CURRENT:
            return latest
        raise Invalid(label, f"{space.name!r} has no current memory {wanted.memory}")
    if wanted.slot:
        if in_slot := current.filter(slot=clean(wanted.slot)).first():
            return in_slot
        raise Invalid(label, f"{space.name!r} has nothing in the slot {clean(wanted.slot)!r}")
    if not phrase:
        raise Invalid(label, "needs memory, slot or text, to say what the block should hold")
    # SQLite folds the case of ASCII only, so only such a word may narrow the search.
    longest = max((word for word in phrase.split() if word.isascii()), key=len, default="")
    # Facts and notes sort before quotes, and unlike quotes they are revised.
    likely = current.filter(text__icontains=longest).order_by("kind", "-at", "-id")
    if holder := next((memory for memory in likely.iterator() if holds(memory.text, phrase)), None):
        return holder
    raise Invalid(label, f"no current memory of {space.name!r} holds the words {phrase!r}")


def purge(erased: Purge) -> None:
    if erased.whole_space:
        with writing():
            Watch.objects.filter(space_id=erased.space_id).delete()
        return
    traces = Fingerprints.unpack(erased.fingerprints or b"")
    ids = going_with(erased.space_id, erased.memory_ids, traces, erased.conversation_name)
    with writing():
        Question.objects.filter(id__in=ids).delete()


def going_with(
    space_id: int, memory_ids: Sequence[int], traces: Fingerprints, conversation: str | None = None
) -> list[int]:
    """The questions that go when these memories are erased."""
    # A question from a turn repeats that turn's words, which may be the very ones that were erased.
    conversations = (_conversations_of(memory_ids) | {conversation}) - {None, ""}
    # A whole conversation has so many words that a question would share one by chance.
    shows = traces.is_repeated_in if conversation else traces.shows_in
    going = set(memory_ids)
    return [
        question.id
        for question in Question.objects.filter(watch__space_id=space_id).select_related("memory")
        if (latest := latest_revision(question.memory)).state == State.ERASED
        or latest.id in going
        or question.conversation in conversations
        or shows(question.ask)
        or shows(question.phrase)
    ]


def _conversations_of(memory_ids: Sequence[int]) -> set[str | None]:
    names = Memory.objects.values_list("conversation__name", flat=True).distinct()
    return {name for batch in sliced(memory_ids, BATCH) for name in names.filter(id__in=batch)}
