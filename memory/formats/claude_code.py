"""Claude Code transcripts, for the importer and for hooks. Standard library only.

Each line that says something new is one message, named by the line's uuid. So a message has the same id
wherever a read of the file began or ended.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from memory.formats.blocks import storable_blocks, text_block
from memory.formats.json_values import iso_time, json_line, mapping, string
from memory.formats.records import ImportedMessage, Json, Skipped, Unreadable, digest
from memory.predicates.harness import MAIN_AGENT
from memory.predicates.limits import SPOKEN_ROLES

LANE = "claude-code"
LOOK_BACK_BYTES = 1 << 20
HELD_MESSAGES = 200

_NOISE_FLAGS = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_NOISE_OPENINGS = (
    "<local-command-",
    "<task-notification>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted",
    "Stop hook feedback:",
    "Caveat: The messages below were generated",
)
_OTHER_ORIGINS = ("peer", "channel", "coordinator", "task-notification")
_INJECTED_TAGS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")


class NewMessages(NamedTuple):
    messages: list[ImportedMessage]
    offset: int  # where the next read starts
    more: bool  # the read stopped at `max_bytes`, not at the end of the file


def recognises(entry: Json) -> bool:
    kind = entry.get("type")
    if kind in SPOKEN_ROLES and isinstance(entry.get("message"), dict):
        return True
    return isinstance(kind, str) and any(key in entry for key in ("sessionId", "leafUuid", "snapshot"))


def read(
    entries: Iterable[tuple[int, Json | Unreadable]],
    session: str,
    folder: str = "",
    sent_before: Callable[[str], list[Json]] = lambda reply_id: [],
) -> Iterator[ImportedMessage | Skipped | Unreadable]:
    """The messages of a transcript in file order. `session` stands in where lines name none."""
    reply = _ReplyBlocks("", [])
    held: list[ImportedMessage] = []  # a later line of the same reply can still lengthen their text
    for number, entry in entries:
        if isinstance(entry, Unreadable):
            yield entry
            continue
        folder = folder or string(entry.get("cwd"))
        session = string(entry.get("sessionId")) or session
        found = _message(entry, number, session, folder)
        if not isinstance(found, ImportedMessage):
            yield found
            continue
        reply_id = string(mapping(entry.get("message")).get("id")) if found.role == "assistant" else ""
        if (reply_id and reply_id != reply.id) or len(held) >= HELD_MESSAGES:
            yield from held
            held = []
            reply = (
                reply.after_sending()
                if reply_id in ("", reply.id)
                else _ReplyBlocks(reply_id, sent_before(reply_id))
            )
        blocks = reply.new_in(found.content) if reply_id else found.content
        if blocks:
            held.append(found._replace(content=blocks))
        else:
            yield Skipped("repeats part of a reply", number)
    yield from held


def first_folder(entries: Iterable[tuple[int, Json | Unreadable]]) -> str:
    folders = (string(entry.get("cwd")) for _, entry in entries if isinstance(entry, dict))
    return next(filter(None, folders), "")


def read_from(path: str | os.PathLike[str], offset: int = 0, max_bytes: int = 2 << 20) -> NewMessages:
    """What was written after `offset`. A half-written last line is left for the next read."""
    with open(path, "rb") as file:
        if offset > os.fstat(file.fileno()).st_size:
            offset = 0  # The file was replaced. The ids make a second reading harmless.
        entries: list[tuple[int, Json | Unreadable]] = []
        end = file.seek(offset)
        while end - offset < max_bytes and (line := file.readline()):
            entry = _entry(line)
            if isinstance(entry, Unreadable) and not line.endswith(b"\n"):
                break
            entries.append((0, entry))
            end += len(line)
        more = end - offset >= max_bytes and bool(file.read(1))
        session = os.path.splitext(os.path.basename(path))[0]
        records = read(entries, session, "", lambda reply_id: _blocks_before(file, offset, reply_id))
        return NewMessages([record for record in records if isinstance(record, ImportedMessage)], end, more)


def project_folder(path: str | os.PathLike[str]) -> str:
    """The folder in which the session began, or "". It decides the space, wherever the agent went next."""
    with open(path, "rb") as file:
        return first_folder((0, _entry(line)) for line in file if b'"cwd"' in line)


def typed_text(text: str) -> str:
    """What the user wrote, without what Claude Code put around it. "" if none of it is theirs."""
    for tag in _INJECTED_TAGS:
        text = _without_spans(text, tag)
    text = text.strip()
    if text.startswith(_NOISE_OPENINGS):
        return ""
    if text.startswith(("<command-name>", "<command-message>")):
        return text.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    return text


class _ReplyBlocks:
    """The blocks of one reply so far. Its lines may each repeat, or lengthen, what came before."""

    def __init__(self, reply_id: str, sent: list[Json]) -> None:
        self.id = reply_id
        self._sent = sent
        self._held: list[Json] = []

    def after_sending(self) -> "_ReplyBlocks":
        return _ReplyBlocks(self.id, (self._sent + self._held)[-HELD_MESSAGES:])

    def new_in(self, content: object) -> list[Json]:
        return [new for block in storable_blocks(content) if (new := self._take(block))]

    def _take(self, block: Json) -> Json | None:
        if block in self._sent or block in self._held:
            return None
        if block["type"] == "text":
            text = block["text"]
            if any(known.startswith(text) for known in _texts(self._sent + self._held)):
                return None
            sent = max((known for known in _texts(self._sent) if text.startswith(known)), key=len, default="")
            block = text_block(text[len(sent) :])
            for earlier in self._held:
                if earlier["type"] == "text" and block["text"].startswith(earlier["text"]):
                    earlier["text"] = block["text"]
                    return None
            if not block["text"].strip():
                return None
        self._held.append(block)
        return block


def _texts(blocks: list[Json]) -> list[str]:
    return [block["text"] for block in blocks if block["type"] == "text"]


def _entry(line: bytes) -> Json | Unreadable:
    return json_line(line.decode("utf-8-sig", "replace"), 0)


def _blocks_before(file: BinaryIO, offset: int, reply_id: str) -> list[Json]:
    """What an earlier read already delivered of this reply."""
    start = file.seek(max(0, offset - LOOK_BACK_BYTES))
    needle = reply_id.encode("utf-8", "replace")
    lines = (line for line in file.read(offset - start).split(b"\n") if needle in line)
    bodies = (mapping(mapping(_entry(line)).get("message")) for line in lines)
    return [b for body in bodies if body.get("id") == reply_id for b in storable_blocks(body.get("content"))]


def _without_spans(text: str, tag: str) -> str:
    if f"</{tag}>" not in text:
        return text
    *closed, rest = text.split(f"</{tag}>")
    return "".join(part.partition(f"<{tag}>")[0] for part in closed) + rest


def _message(entry: Json, number: int, session: str, folder: str) -> ImportedMessage | Skipped | Unreadable:
    role = entry.get("type")
    body = mapping(entry.get("message"))
    attachment = mapping(entry.get("attachment"))
    if role == "attachment" and attachment.get("type") == "queued_command":
        role, body = "user", {"content": attachment.get("prompt")}
    if role not in SPOKEN_ROLES:
        return Skipped("not a message", number)
    if not isinstance(body.get("content"), str | list):
        return Unreadable(f"a line of type {role} without message content", number)
    if _is_noise(entry, body):
        return Skipped("written by the tool itself", number)
    blocks = storable_blocks(body["content"])
    if not blocks:
        return Skipped("no text", number)
    if role == "user" and not (blocks := _typed_blocks(blocks)):
        return Skipped("written by the tool itself", number)
    at = iso_time(entry.get("timestamp"))
    agent = re.sub(r"[^\w-]", "", string(entry.get("agentId"))) if entry.get("isSidechain") else ""
    return ImportedMessage(
        conversation=f"{session}.agent-{agent}" if agent else session,
        id=string(entry.get("uuid")) or digest(role, at, blocks),
        role=role,
        content=blocks,
        at=at,
        # A subagent's prompts come from the main agent, and must not be quoted as the user's words.
        name=MAIN_AGENT if entry.get("isSidechain") and role == "user" else "",
        folder=folder,
        line=number,
    )


def _is_noise(entry: Json, body: Json) -> bool:
    return (
        any(entry.get(flag) for flag in _NOISE_FLAGS)
        or entry.get("promptSource") == "system"
        or mapping(entry.get("origin") or mapping(entry.get("attachment")).get("origin")).get("kind")
        in _OTHER_ORIGINS
        or body.get("model") == "<synthetic>"
    )


def _typed_blocks(blocks: list[Json]) -> list[Json]:
    cleaned = (text_block(typed_text(b["text"])) if b["type"] == "text" else b for b in blocks)
    return [block for block in cleaned if block.get("text") != ""]
