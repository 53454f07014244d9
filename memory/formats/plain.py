"""Messages and notes in no tool's own format: JSON objects or table rows, read by their fields' names."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from memory.formats.blocks import storable_blocks
from memory.formats.dates import DateError, DateOrder, instant, machine_time, order_of, read_time
from memory.formats.json_stream import Entries, Entry
from memory.formats.json_values import flat, identifier, mapping, sequence, string
from memory.formats.records import ImportedMessage, Json, Note, Record, Skipped, Title, Unreadable, digest
from memory.formats.text import tidy

# Each field's names, the most specific first.
_NAMES = {
    "text": "content text message body memory note notes fact value parts observation notiz texte texto nota "
    "description comment",
    "role": "role sender from author",
    "name": "speaker name title subject",
    "at": "at timestamp createdat created datetime date createtime ts when day datecreated createdon "
    "datum fecha time",
    "id": "id uuid messageid",
    "conversation": "conversation conversationid sessionid session threadid thread chatid",
    "category": "category topic kategorie catégorie categoría",
    "user": "userid",
    "expires_at": "expiresat expires expirationdate",
    "pinned": "pinned",
    "slot": "slot",
    "metadata": "metadata",
    "messages": "messages conversations turns history",
}
_FIELDS = {name: (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split())}
_ROLES = {
    **dict.fromkeys(("user", "human", "me", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "gpt", "model", "agent", "claude", "chatgpt"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function"), ""),
}
# Almost any JSON file has a "description" or a "value". It takes one of these to make it a list of notes.
_NOTE_KEYS = ("content", "text", "memory", "note", "notes", "fact", "observation", "body")
# Under one of these the text is a note, even if the row says who wrote it.
_NEVER_MESSAGES = ("memory", "note", "notes", "fact", "observation")
_YES = {"true", "yes", "y", "1", "x", "wahr", "vrai"}
_CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d)?\s*([ap]m)?", re.IGNORECASE)
_COUNTED_MESSAGES = 200_000


@lru_cache(maxsize=1024)
def field_named(name: str) -> tuple[str, int]:
    """The field that a key or column heading stands for, with its rank, or ("", 0)."""
    return _FIELDS.get(re.sub(r"\([^()]*\)|[\W_]", "", name[:80].lower()), ("", 0))


def holds_messages(entry: Json) -> bool:
    fields = _fields(entry)
    if "messages" in fields:
        return any(_is_message(inner) for chat in _chats(fields) for inner in _inner(chat))
    return _is_message(fields)


def is_note(entry: Json) -> bool:
    fields = _fields(entry)
    # Text with a session but no speaker is a tool's prompt history, which its transcripts repeat.
    stands_alone = fields.keys().isdisjoint(("conversation", "messages"))
    return (
        stands_alone
        and isinstance(fields.get("text"), str)
        and any(key.lower() in _NOTE_KEYS for key in entry)
    )


def read_dated(entries: Callable[[], Entries], order: DateOrder | None) -> Iterator[Record]:
    """Without an `order`, a first pass looks for one in the file's own dates."""
    yield from _read(entries(), order or _date_order(entries()))


def _date_order(entries: Entries) -> DateOrder | None:
    dated = (
        (line, item.get(field))
        for line, entry in entries
        if isinstance(entry, dict)
        for fields in [_fields(entry)]
        for item in (fields, *_inner(fields))
        for field in ("at", "expires_at")
    )
    return order_of(dated)


def _read(entries: Entries, order: DateOrder | None) -> Iterator[Record]:
    remaining = iter(entries)
    opening: list[Entry] = list(islice(remaining, 8))
    # Named by content, so that a renamed copy of the file is the same conversation.
    unnamed = _name_for(_fields(entry) for _, entry in opening if isinstance(entry, dict))
    reader = _Reader(order)
    for line, entry in chain(opening, remaining):
        if isinstance(entry, Unreadable):
            yield entry
        elif "messages" in (fields := _fields(entry)):
            for chat in _chats(fields):
                yield from reader.chat(chat, line)
        else:
            yield reader.record(fields, unnamed, line)


class _Reader:
    def __init__(self, order: DateOrder | None) -> None:
        self._order = order
        self._occurrences: Counter[str] = Counter()

    def chat(self, chat: Json, line: int) -> Iterator[Record]:
        shared: Json = {key: chat[key] for key in ("at", "user") if key in chat}
        if name := identifier(chat.get("conversation") or chat.get("id")):
            shared["conversation"] = name
        messages = [shared | inner for inner in _inner(chat)]
        fallback = _name_for(messages)
        records = [self.record(message, fallback, line) for message in messages]
        yield from records or [Skipped("empty chats", line)]
        first = next((record for record in records if isinstance(record, ImportedMessage)), None)
        if first and (title := string(chat.get("name"))):
            yield Title(first.conversation, title, user=first.user, line=line)

    def record(self, fields: Json, conversation: str, line: int) -> Record:
        if "text" not in fields:
            known = "role" in fields or "at" in fields
            return Skipped("no text", line) if known else Unreadable('no "text" or "content" field', line)
        try:
            at = read_time(fields.get("at"), self._order)
            expires_at = read_time(fields.get("expires_at"), self._order)
        except DateError as error:
            return Unreadable(str(error), line)
        user = f"user/{user_id}" if (user_id := identifier(fields.get("user"))) else ""
        if _is_message(fields):
            name = identifier(fields.get("conversation")) or conversation
            return self._message(fields, ImportedMessage(name, "", "", "", at, user=user, line=line))
        return _note(fields, Note("", "", at, expires_at=expires_at, user=user, line=line))

    def _message(self, fields: Json, base: ImportedMessage) -> Record:
        who = string(fields["role"]).strip()
        role = _ROLES.get(who.lower(), "user")
        name = string(fields.get("name")).strip() or ("" if who.lower() in _ROLES else who)
        if not role:
            return Skipped("system prompts and tool output", base.line)
        content = _fields(fields["text"]).get("text") if isinstance(fields["text"], dict) else fields["text"]
        if content is None:
            return Unreadable("the message's content is not text", base.line)
        if not (blocks := storable_blocks(_typed(content))):
            return Skipped("no text", base.line)
        # Two files can begin alike and so get one name. Their ids, such as 1, 2, 3, must not then collide.
        message_id = identifier(fields.get("id")) if "conversation" in fields else ""
        if not message_id:
            if len(self._occurrences) >= _COUNTED_MESSAGES:
                self._occurrences.clear()
            content_id = digest(base.conversation, role, name, instant(base.at), blocks)
            self._occurrences[content_id] += 1
            message_id = f"{content_id}-{self._occurrences[content_id]}"
        return base._replace(id=message_id, role=role, content=blocks, name=name)


def _note(fields: Json, base: Note) -> Record:
    if not isinstance(fields["text"], str):
        return Unreadable("the note is not text", base.line)
    text, title = fields["text"].strip(), string(fields.get("name")).strip()
    if title and title.lower() not in text.lower():
        text = f"{title}: {text}"
    owners = {"user_id": identifier(fields["user"])} if base.user else {}
    if author := string(fields.get("author")).strip():
        owners["author"] = author
    metadata = flat(fields.get("metadata")) | owners
    # Release 0.1.0 kept the keys of nested metadata in the file's order.
    as_written = flat(fields.get("metadata"), sort_keys=False) | owners
    return base._replace(
        text=text,
        origin=f"note:{digest(text, instant(base.at), metadata)}",
        formerly=f"note:{digest(text, instant(base.at), as_written)}" if as_written != metadata else "",
        category=string(fields.get("category")).strip(),
        metadata=metadata,
        pinned=str(fields.get("pinned")).strip().lower() in _YES,
        slot=string(fields.get("slot")).strip(),
    )


def _fields(entry: Json) -> Json:
    """The entry under our names for its fields. Empty values count as absent."""
    fields: Json = {}
    for key in sorted(entry, key=lambda key: (field_named(key), key)):
        field, value = field_named(key)[0], entry[key]
        value = tidy(value) if isinstance(value, str) else value
        if not field or value is None or (isinstance(value, str) and not value.strip()):
            continue
        if field == "at" and "at" in fields and _CLOCK.fullmatch(string(value).strip()):
            fields["at"] = f"{fields['at']} {value}" if ":" not in str(fields["at"]) else fields["at"]
        fields.setdefault(field, value)
    if isinstance(entry.get("conversation"), list):
        fields["messages"] = fields.pop("conversation")
    if not isinstance(fields.get("messages", []), list):
        del fields["messages"]
    if isinstance(fields.get("role"), dict):
        fields["role"] = fields["role"].get("role") or fields["role"].get("name")
    text_key = min((key for key in entry if field_named(key)[0] == "text"), key=field_named, default="")
    if text_key.strip().lower() in _NEVER_MESSAGES:
        fields["author"] = fields.pop("role", "")
    elif "role" not in fields and "name" in fields and any(field_named(key) == ("name", 0) for key in entry):
        fields["role"] = fields.pop("name")  # A speaker makes it a message.
    return fields


def _inner(fields: Json) -> Iterator[Json]:
    return (_fields(mapping(item)) for item in sequence(fields.get("messages")))


def _chats(fields: Json) -> list[Json]:
    """Under "conversations", some files list conversations and others the turns of one."""
    inner = list(_inner(fields))
    return inner if any("messages" in each for each in inner) else [fields]


def _is_message(fields: Json) -> bool:
    return isinstance(fields.get("role"), str) and "text" in fields


def _typed(content: object) -> object:
    """Gemini's parts are blocks without a type."""
    if not isinstance(content, list):
        return content.strip() if isinstance(content, str) else identifier(content)
    return [{"type": "text"} | part if isinstance(part, dict) else part for part in content]


def _name_for(messages: Iterable[Json]) -> str:
    spoken = (m for m in messages if _is_message(m) and _ROLES.get(m["role"].strip().lower()) != "")
    opening = [(_typed(m["text"]), instant(machine_time(m.get("at")))) for m in islice(spoken, 2)]
    return f"chat-{digest(opening)[:12]}"
