"""Erasing: the text leaves our own tables at once, a tombstone stays, and a purge of what is derived is owed."""

from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from more_itertools import sliced

from memory.db import let_others_write, writing
from memory.errors import NotFound
from memory.index import vectors
from memory.intake import episode_sources, fence, inbox, titles
from memory.intake.drafts import Draft
from memory.intake.erased_copies import Copies, ErasedTextCopies, newest_rows
from memory.intake.erasure_plan import ErasurePlan, vanishing_terms
from memory.intake.fingerprints import Fingerprints, words_left
from memory.intake.writer import MemoryWriter, open_writer
from memory.jobs import wake
from memory.models import (
    Action,
    Conversation,
    Erasure,
    Event,
    ForgetRequest,
    ImportRun,
    InboxEntry,
    Kind,
    Memory,
    Message,
    Purge,
    Refusal,
    Source,
    Space,
    SpaceErasure,
    State,
)
from memory.predicates.admission import CUT_MARK, RefusalCause, own_words
from memory.predicates.dedup import digest_of
from memory.predicates.scope import under
from memory.predicates.standing import Standing


def erase_memory(memory: Memory, by: str) -> None:
    """With it go its earlier versions, its copies, the passages that a fact came from, and a quote's facts."""
    erase_memories(memory.space_id, [memory.id], by)
    memory.refresh_from_db()


def erase_memories(space_id: int, memory_ids: Collection[int], by: str) -> None:
    """Those of one space. They go last and in one commit, so that after a crash the same call finds what is left."""
    with open_writer(space_id) as writer:
        newest = newest_rows()
    plan = ErasurePlan(writer.space, memory_ids)
    for part in plan.copies_in_parts():
        with open_writer(space_id) as writer:
            if cut := _cut_copies(writer, part.find(plan.fingerprints), plan, by):
                write_tombstones(writer, cut, traces=Fingerprints())
        let_others_write()
    with open_writer(space_id) as writer:
        plan.trace()
        locked, lineage, traces = writer.space, plan.lineage, plan.traces
        if not lineage.named:
            return
        cut_from_messages(locked, lineage.passages)
        _blank(locked, Message.objects.filter(id__in=lineage.unquoted_messages))
        # Only now: the copies are cut from the messages as the passages have left them.
        cut = _cut_copies(writer, plan.find_copies(newest), plan, by)
        titles.erase_titles_that_say(locked, lineage.wordings, traces)
        _withdraw(
            inbox.owed().filter(space=locked, draft__text__in=[memory.text for memory in lineage.named])
        )
        going = cut | {memory.id for memory in lineage.memories} | _episodes_of(lineage.unquoted_messages)
        write_tombstones(writer, going, traces=traces)
        for episode in (memory for memory in lineage.named if memory.kind == Kind.EPISODE):
            episode_sources.keep(episode.conversation_id, wanted=False)
        Event.objects.bulk_create(
            Event(memory=memory, action=Action.ERASED, by=by) for memory in lineage.named
        )
        _record(writer, plan.fingerprints)


def erase_conversation(conversation: Conversation) -> None:
    """Its messages, their quotes, the facts that have no source elsewhere, and their lines in captured blocks."""
    with open_writer(conversation.space_id) as writer:
        newest = newest_rows()
    going = Memory.objects.filter(id__in=_only_from(conversation))
    messages = Message.objects.filter(conversation=conversation)
    texts = {*going.values_list("text", flat=True), *messages.values_list("text", flat=True)}
    fingerprints = Fingerprints.of(along=texts)
    traces = fingerprints.with_terms(vanishing_terms(writer.space, texts, going.values_list("id", flat=True)))
    search = ErasedTextCopies(conversation.space_id, fingerprints, texts, spoken=False)
    with open_writer(conversation.space_id) as writer:
        erased = _only_from(conversation)
        said_since = messages.filter(id__gt=newest[Message]).values_list("text", flat=True)
        if late := Fingerprints.of(
            along={*said_since, *_texts(key for key in erased if key > newest[Memory])}
        ):
            fingerprints, traces = fingerprints | late, traces | late
        copies = search.find(fingerprints, newest)
        _save_cut(writer, copies, fingerprints)
        erased |= _episodes_of([message.id for message in copies.messages])
        Source.objects.filter(message__conversation=conversation).delete()
        Memory.objects.filter(conversation=conversation, sources__isnull=False).update(conversation=None)
        _blank(writer.space, messages)
        Conversation.objects.filter(id=conversation.id).update(erased=True, opened_by="", title="")
        write_tombstones(writer, erased, conversation.name, traces)
        _record(writer, fingerprints, conversation.name)


def erase_unquoted(message: Message, passages: list[str]) -> None:
    """Words of a message that became no memory."""
    with open_writer(message.conversation.space_id) as writer:
        cut_from_messages(writer.space, {message.id: passages})
        write_tombstones(writer, _episodes_of([message.id]), traces=Fingerprints.of(along=passages))


def erase_space(space: Space) -> None:
    """It is out of reach at once, and its name is free. The purge deletes its rows, a few at a time."""
    with open_writer(space.id) as writer:
        locked = writer.space
        _withdraw(inbox.owed().filter(space=locked))
        schedule_purge(locked, whole_space=True)
        _raise_fence(locked.name, Q(space=locked))
        # No valid name begins with a slash.
        Space.objects.filter(id=locked.id).update(erased=True, name=f"/erased/{locked.uid}")


def erase_subtree(prefix: str) -> list[str]:
    """The space of that name and all under it. Of their receipts only anonymous counts stay. Returns their names."""
    with writing():
        _raise_fence(prefix, under(prefix, "space__name"), subtree=True)
    names = []
    for space in Space.objects.filter(under(prefix)).order_by("name"):
        try:
            erase_space(space)
        except NotFound:
            continue  # Someone else was quicker.
        names.append(space.name)
    with writing():
        schedule_purge(Space(id=0, name=prefix), subtree=True)
    return names


def expire_messages(space: Space, message_ids: Collection[int]) -> None:
    """At the end of their retention time. Their quotes go too, unless pinned; facts stay."""
    messages = Message.objects.filter(id__in=message_ids)
    traces = Fingerprints.of(along=set(messages.values_list("text", flat=True)))
    with open_writer(space.id) as writer:
        _blank(writer.space, messages)
        quotes = Memory.objects.filter(message__in=message_ids, pinned=False)
        write_tombstones(
            writer, {*quotes.values_list("id", flat=True), *_episodes_of(message_ids)}, traces=traces
        )


def erase_only(writer: MemoryWriter, memory_ids: Collection[int], message_ids: Collection[int]) -> None:
    """These rows, and no copy or version of them."""
    _blank(writer.space, Message.objects.filter(id__in=message_ids))
    write_tombstones(writer, {*memory_ids, *_episodes_of(message_ids)})


def replace_memory(writer: MemoryWriter, memory: Memory, changes: dict[str, Any], by: str) -> Memory:
    """A changed copy takes its place and its history. Its tombstone must have been written, to free its slot."""
    successor = copy(memory)
    successor.pk = None
    for name, value in changes.items():
        setattr(successor, name, value)
    successor.digest, successor.standing_spans = digest_of(successor.text, successor.metadata), []
    writer.create(successor, by)
    Event.objects.filter(memory=memory).update(memory=successor)
    Event.objects.create(memory=successor, action=Action.EDITED, by=by)
    InboxEntry.objects.filter(memory=memory).update(memory=successor)
    for link in ("replaced_by", "ended_with", "twin_of"):
        Memory.objects.filter(**{link: memory}).update(**{link: successor}, changed=writer.generation())
    for request in ForgetRequest.objects.filter(space=writer.space):
        if memory.id in request.memory_ids:
            request.memory_ids.append(successor.id)
            request.retired_ids += [successor.id] if memory.id in request.retired_ids else []
            request.save(update_fields=["memory_ids", "retired_ids"])
    # Or erasing the successor would not reach the earlier versions, and restoring would find two.
    Memory.objects.filter(id=memory.id).update(replaced_by=None, ended_with=None)
    return successor


def _cut_copies(writer: MemoryWriter, copies: Copies, plan: ErasurePlan, by: str) -> set[int]:
    return cut_copies(writer, copies, plan.fingerprints, by, plan.lineage.memories, plan.traces)


def cut_copies(
    writer: MemoryWriter,
    copies: Copies,
    erased: Fingerprints,
    by: str,
    going: Collection[Memory] = (),
    traces: Fingerprints | None = None,
) -> set[int]:
    """Returns the memories that held the text, which are owed their tombstones. Those `going` have theirs."""
    _save_cut(writer, copies, erased)
    held = {memory: rest for memory, rest in copies.memories.items() if memory not in going}
    for memory, rest in held.items():
        if rest != CUT_MARK and memory.kind != Kind.EPISODE:
            _keep_the_rest(writer, memory.id, rest, by, traces or erased)
    return {memory.id for memory in held} | _episodes_of([message.id for message in copies.messages])


def _keep_the_rest(writer: MemoryWriter, memory_id: int, rest: str, by: str, traces: Fingerprints) -> None:
    # Read now: replacing the one before may have changed its links.
    memory = Memory.objects.get(id=memory_id)
    sources = list(memory.sources.all())
    _entomb(writer, [memory_id])
    is_a_persons_word = memory.standing in (Standing.CONFIRMED, Standing.DISMISSED)
    changes = {
        "text": rest,
        "about": {},
        "questions": [question for question in memory.questions if not traces.shows_in(question)],
        "standing": memory.standing if is_a_persons_word else Standing.UNJUDGED,
    }
    successor = replace_memory(writer, memory, changes, by)
    for source in sources:
        source.memory, source.wording = successor, ""
    Source.objects.bulk_create(sources)


def _save_cut(writer: MemoryWriter, copies: Copies, erased: Fingerprints) -> None:
    for message in copies.messages:
        Message.objects.filter(id=message.id).update(text=message.text, blocks=message.blocks)
    for some in sliced([message.id for message in copies.messages], 5000):
        Refusal.objects.filter(message__in=some).update(excerpt="")
        # A flush that has already read these must read them again.
        InboxEntry.objects.filter(message__in=some).update(lease="", leased_until=None)
    retold = [message.id for message in copies.messages if CUT_MARK in own_words(message.text)[0]]
    _withdraw(_facts_citing(writer.space, retold))
    for entry in copies.drafts:
        draft, row = (
            fence.screened(Draft.from_json(entry.draft or {}), erased),
            InboxEntry.objects.filter(id=entry.id),
        )
        if draft.kind == Kind.FACT or draft.text == CUT_MARK:
            _withdraw(row)
        else:
            row.update(draft=draft.to_json(), lease="", leased_until=None)


def _only_from(conversation: Conversation) -> set[int]:
    """The ids of its quotes, and of the notes and facts that nothing else says."""
    drawn = set(Source.objects.filter(message__conversation=conversation).values_list("memory_id", flat=True))
    elsewhere = Source.objects.filter(memory_id__in=drawn).exclude(message__conversation=conversation)
    own = Memory.objects.filter(conversation=conversation).values_list("id", flat=True)
    return {*own, *drawn} - set(elsewhere.values_list("memory_id", flat=True))


def _record(writer: MemoryWriter, erased: Fingerprints, conversation_name: str | None = None) -> None:
    Erasure.objects.create(
        space=writer.space,
        conversation_name=conversation_name,
        fingerprints=erased.pack(),
        generation=writer.generation(),
    )


def _raise_fence(name: str, written_there: Q, *, subtree: bool = False) -> None:
    runs = sorted(set(ImportRun.objects.filter(written_there).values_list("key", flat=True)))
    SpaceErasure.objects.create(name_digest=inbox.fingerprint(name), subtree=subtree, runs=runs)


def _texts(memory_ids: Iterable[int]) -> set[str]:
    texts = Memory.objects.values_list("text", flat=True)
    return {text for some in sliced(list(memory_ids), 5000) for text in texts.filter(id__in=some)}


def cut_from_messages(space: Space, by_message: dict[int, list[str]]) -> None:
    """Under the space's lock: take passages out of the messages that said them."""
    messages = Message.objects.in_bulk(by_message)
    emptied = []
    for message in messages.values():
        passages = by_message[message.id]
        found = all(passage in message.text for passage in passages)
        for passage in passages:
            message.text = message.text.replace(passage, CUT_MARK)
        if found and words_left(message.text):
            # Its tool and thinking blocks go too: they may say the same in other words.
            Message.objects.filter(id=message.id).update(text=message.text, blocks=None)
        else:
            emptied.append(message.id)
    _forget_copies(space, list(messages))
    _blank(space, Message.objects.filter(id__in=emptied))


def _blank(space: Space, messages: QuerySet[Message]) -> None:
    ids = list(messages.values_list("id", flat=True))
    for some in sliced(ids, 5000):
        Message.objects.filter(id__in=some).update(text="", blocks=None, name="", metadata={}, erased=True)
        _forget_copies(space, some)
        titles.erase_titles_left_alone(some)


def _forget_copies(space: Space, message_ids: list[int]) -> None:
    """What else holds words of these messages: refusals, and entries that are not promoted yet."""
    Refusal.objects.filter(message__in=message_ids).update(excerpt="")
    _withdraw(inbox.owed().filter(space=space, message__in=message_ids))
    _withdraw(_facts_citing(space, message_ids))


def _facts_citing(space: Space, message_ids: Collection[int]) -> QuerySet[InboxEntry]:
    owed, erased = inbox.owed().filter(space=space), set(message_ids)
    facts = owed.filter(draft__has_key="message_ids").values_list("id", "draft") if erased else ()
    return owed.filter(
        id__in=[key for key, draft in facts if draft and erased.intersection(draft["message_ids"])]
    )


def _withdraw(entries: QuerySet[InboxEntry]) -> None:
    entries.update(done_at=timezone.now(), outcome="refused", cause=RefusalCause.ERASED, draft=None)


def write_tombstones(
    writer: MemoryWriter,
    memory_ids: set[int],
    conversation_name: str | None = None,
    traces: Fingerprints | None = None,
) -> None:
    """The purge takes the queries that show the `traces`. Unless given, they are those of the memories' texts."""
    packed = (Fingerprints.of(along=_texts(memory_ids)) if traces is None else traces).pack()
    ids = sorted(memory_ids | _episodes_of(memory_ids, Memory))
    _entomb(writer, ids)
    schedule_purge(writer.space, memory_ids=ids, conversation_name=conversation_name, fingerprints=packed)


def _episodes_of(ids: Collection[int], table: type[Memory | Message] = Message) -> set[int]:
    """All versions of the episodes of these rows' conversations, which are written again from what is left."""
    conversations: set[int | None] = set()
    for some in sliced(list(ids), 5000):
        conversations.update(table.objects.filter(id__in=some).values_list("conversation", flat=True))
    keys = list(filter(None, conversations))
    episode_sources.spoil(keys)
    return set(episode_sources.episodes_of(keys).exclude(text="").values_list("id", flat=True))


def _entomb(writer: MemoryWriter, ids: list[int]) -> None:
    generation = writer.generation()
    blank: dict[str, Any] = dict.fromkeys(("text", "category", "speaker", "slot", "standing"), "")
    blank |= {
        "metadata": {},
        "about": {},
        "questions": [],
        "pinned": False,
        "standing_spans": [],
        "twin_of": None,
    }
    for some in sliced(ids, 5000):
        Memory.objects.filter(id__in=some).update(
            state=State.ERASED, ended_at=timezone.now(), changed=generation, **blank
        )
        Source.objects.filter(memory__in=some).delete()
        vectors.drop(some)


def schedule_purge(space: Space, **what: Any) -> None:
    Purge.objects.create(space_id=space.id, space_name=space.name, space_uid=space.uid, **what)
    wake("purge")
