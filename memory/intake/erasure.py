"""Erasing: the text leaves our own tables at once, a tombstone stays, and a purge of what is derived is owed."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from more_itertools import sliced

from memory.index import vectors
from memory.intake import episode_sources, inbox, titles
from memory.intake.endings import earlier_versions, quotes_behind
from memory.intake.erased_copies import ErasedTextCopies
from memory.intake.writer import MemoryWriter, open_writer
from memory.jobs import wake
from memory.models import (
    Action,
    Conversation,
    Event,
    InboxEntry,
    Kind,
    Memory,
    Message,
    Purge,
    Refusal,
    Source,
    Space,
    State,
)
from memory.predicates.admission import CUT_MARK, RefusalCause

# Each costs a comparison with every message of the space.
VERSIONS_LOOKED_FOR = 20


def erase_memory(memory: Memory, by: str) -> None:
    """With it go its earlier versions, its copies, the passages that a fact came from, and a quote's facts."""
    wordings = [version.text for version in (memory, *earlier_versions(memory))]
    echoes = ErasedTextCopies(memory.space_id, wordings[:VERSIONS_LOOKED_FOR])
    with open_writer(memory.space_id) as writer:
        locked = writer.space
        memory.refresh_from_db()
        if memory.state == State.ERASED:
            return
        earlier = [version for version in earlier_versions(memory) if version.text]
        copies = [*Memory.objects.filter(space=locked, digest=memory.digest).exclude(text=""), *earlier]
        quotes = [copy for copy in copies if copy.kind == Kind.QUOTE]
        drawn = Memory.objects.filter(sources__message__in=[quote.message_id for quote in quotes]).distinct()
        facts = [fact for fact in drawn if set(quotes_behind(fact)) & set(quotes)]
        quotes += [quote for copy in copies for quote in quotes_behind(copy)]
        passages: dict[int, list[str]] = defaultdict(list)
        for quote in set(quotes):
            passages[quote.message_id or 0].append(quote.text)
        cut_from_messages(locked, passages)
        # With quotes switched off, nothing says which part of a message a fact came from.
        _blank(locked, Message.objects.filter(sources__memory__in=copies, quotes=None))
        titles.erase_titles_that_say(locked, wordings)
        _withdraw(inbox.owed().filter(space=locked, draft__text=memory.text))
        going = {erased.id for erased in (*copies, *quotes, *facts)} | echoes.cut()
        write_tombstones(writer, going, message_ids=echoes.message_ids)
        if memory.kind == Kind.EPISODE:
            episode_sources.keep(memory.conversation_id, wanted=False)
        Event.objects.create(memory=memory, action=Action.ERASED, by=by)
    memory.refresh_from_db()


def erase_conversation(conversation: Conversation) -> None:
    """Its messages, their quotes, and the facts that have no source elsewhere."""
    with open_writer(conversation.space_id) as writer:
        locked = writer.space
        cited = Source.objects.filter(message__conversation=conversation)
        drawn = set(cited.values_list("memory_id", flat=True))
        cited.delete()
        said_elsewhere = set(Source.objects.filter(memory_id__in=drawn).values_list("memory_id", flat=True))
        Memory.objects.filter(id__in=said_elsewhere, conversation=conversation).update(conversation=None)
        own = Memory.objects.filter(conversation=conversation).values_list("id", flat=True)
        _blank(locked, Message.objects.filter(conversation=conversation))
        Conversation.objects.filter(id=conversation.id).update(erased=True, opened_by="", title="")
        write_tombstones(writer, {*own, *(drawn - said_elsewhere)}, conversation_name=conversation.name)


def erase_space(space: Space) -> None:
    """It is out of reach at once, and its name is free. The purge deletes its rows, a few at a time."""
    with open_writer(space.id) as writer:
        locked = writer.space
        _withdraw(inbox.owed().filter(space=locked))
        schedule_purge(locked, whole_space=True)
        # No valid name begins with a slash.
        Space.objects.filter(id=locked.id).update(erased=True, name=f"/erased/{locked.uid}")


def expire_messages(space: Space, message_ids: Collection[int]) -> None:
    """At the end of their retention time. Their quotes go too, unless pinned; facts stay."""
    with open_writer(space.id) as writer:
        locked = writer.space
        _blank(locked, Message.objects.filter(id__in=message_ids))
        write_tombstones(
            writer,
            set(Memory.objects.filter(message__in=message_ids, pinned=False).values_list("id", flat=True)),
            message_ids=message_ids,
        )


def erase_only(writer: MemoryWriter, memory_ids: Collection[int], message_ids: Collection[int]) -> None:
    """These rows, and no copy or version of them."""
    _blank(writer.space, Message.objects.filter(id__in=message_ids))
    write_tombstones(writer, set(memory_ids), message_ids=message_ids)


def cut_from_messages(space: Space, by_message: dict[int, list[str]]) -> None:
    """Under the space's lock: take passages out of the messages that said them."""
    messages = Message.objects.in_bulk(by_message)
    emptied = []
    for message in messages.values():
        passages = by_message[message.id]
        found = all(passage in message.text for passage in passages)
        for passage in passages:
            message.text = message.text.replace(passage, CUT_MARK)
        if found and message.text.replace(CUT_MARK, "").strip():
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
    owed, erased = inbox.owed().filter(space=space), set(message_ids)
    facts = owed.filter(draft__has_key="message_ids").values_list("id", "draft")
    citing = [entry_id for entry_id, draft in facts if draft and erased.intersection(draft["message_ids"])]
    _withdraw(owed.filter(Q(message__in=message_ids) | Q(id__in=citing)))


def _withdraw(entries: QuerySet[InboxEntry]) -> None:
    entries.update(done_at=timezone.now(), outcome="refused", cause=RefusalCause.ERASED, draft=None)


def write_tombstones(
    writer: MemoryWriter,
    memory_ids: set[int],
    conversation_name: str | None = None,
    message_ids: Collection[int] = (),
) -> None:
    """`message_ids` are those that lost text, whether or not a quote goes with it."""
    generation, ids = writer.generation(), sorted(memory_ids | _episodes_drawn_from(memory_ids, message_ids))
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
    schedule_purge(writer.space, memory_ids=ids, conversation_name=conversation_name)


def _episodes_drawn_from(memory_ids: Collection[int], message_ids: Collection[int]) -> set[int]:
    """In all their versions. They are written again from what is left."""
    conversations: set[int | None] = set()
    for table, ids in ((Memory, memory_ids), (Message, message_ids)):
        for some in sliced(list(ids), 5000):
            conversations.update(table.objects.filter(id__in=some).values_list("conversation", flat=True))
    keys = list(filter(None, conversations))
    episode_sources.spoil(keys)
    return set(episode_sources.episodes_of(keys).exclude(text="").values_list("id", flat=True))


def schedule_purge(space: Space, **what: Any) -> None:
    Purge.objects.create(space_id=space.id, space_name=space.name, space_uid=space.uid, **what)
    wake("purge")
