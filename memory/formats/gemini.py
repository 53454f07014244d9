"""Gemini CLI's saved chats, for the importer and for hooks. Standard library only.

A chat is a header, then messages, each written again whenever it changes, with `$set`, `$patch` and
`$rewindTo` records between them. Older versions wrote one JSON object: the header, with its `messages`.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory.formats.blocks import text_block, tool_result, tool_use
from memory.formats.growing import NewMessages, entries_after, first_entry, last_position
from memory.formats.json_values import iso_time, json_line, mapping, mappings, sequence, string
from memory.formats.records import ImportedMessage, Json, Notice, Skipped, Unreadable, digest

LANE = "gemini"

_ROLES = {"user": "user", "gemini": "assistant"}
_FINISHED = ("success", "error", "cancelled")
_HOOK_CONTEXT = re.compile(r"<hook_context>[^<]*</hook_context>")  # Gemini escapes what a hook gives it.
_ATTACHED_FILES = "--- Content from referenced files ---"
_NOISE_OPENINGS = (
    "<session_context>",
    "<state_snapshot>",
    "[System: ",
    "System: Please continue.",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:",
)
_REPLY_TO_A_SUMMARY = b'"Got it. Thanks for the additional context!"'
_FAILED_COMMAND = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)
# Put after each message of the older form, as the newer one does. It is no item of the file.
_END_OF_MESSAGE: Json = {"$set": {}}

Entries = Iterable[tuple[int, Json | Unreadable]]


def recognises(entry: Json) -> bool:
    return "sessionId" in entry and "projectHash" in entry


def read(entries: Entries, session: str, folder: str) -> Iterator[ImportedMessage | Skipped | Unreadable]:
    """The messages of a chat, each once. `session` stands in if the header names none."""
    seen: set[str] = set()
    by_main_agent = False
    for number, entry in _without_copies(_unwrapped(entries)):
        if not isinstance(entry, dict):
            yield entry
            continue
        if recognises(entry):
            session, by_main_agent = string(entry["sessionId"]) or session, entry.get("kind") == "subagent"
        role = _ROLES.get(string(entry.get("type")))
        if role is None:
            if entry is not _END_OF_MESSAGE and not entry.get("messages"):
                yield Skipped("not a message", number)
            continue
        said = list(_messages_in(entry, role, session))
        new = [message for message in said if message.id not in seen]
        seen.update(message.id for message in new)
        if not new:
            yield Skipped("repeats part of a reply" if said else "written by the tool itself", number)
        # A subagent's prompts come from the main agent, and must not be quoted as the user's words.
        name = "main agent" if by_main_agent and role == "user" else ""
        yield from (message._replace(name=name, folder=folder, line=number) for message in new)


def read_file(
    entries: Entries, session: str, path: Path | None
) -> Iterator[ImportedMessage | Skipped | Unreadable | Notice]:
    """A chat for the importer. Only a file beside its folder says which project it belongs to."""
    folder = project_folder(path) if path else ""
    if not folder:
        yield Notice("the chat does not name its project's folder: choose its space with --space")
    # Under Gemini's own folder for the project, so that projects are at least kept apart.
    yield from read(entries, session, folder or (str(_project_store(path) or "") if path else ""))


def read_from(path: str, offset: int, max_bytes: int) -> NewMessages:
    """What was written after `offset`."""
    with open(path, "rb") as file:
        if path.endswith(".json"):  # The older form, which is rewritten whole.
            content = file.read()
            chat = json_line(content.decode("utf-8-sig", "replace"), 0)
            entries, end, more = [chat], len(content) if isinstance(chat, dict) else offset, False
        else:
            new, end, more = entries_after(file, offset, max_bytes, may_end_at=lambda entry: "$set" in entry)
            entries = [first_entry(file), *new]
    records = read(((0, entry) for entry in entries), Path(path).stem, "")
    return NewMessages([record for record in records if isinstance(record, ImportedMessage)], end, more)


def title_in(entry: Json) -> str:
    """The line under which Gemini CLI lists the chat, if this entry sets it."""
    return string((entry if recognises(entry) else mapping(entry.get("$set"))).get("summary")).strip()


def project_folder(path: str | os.PathLike[str]) -> str:
    """The folder in which the chat was held, or ""."""
    store = _project_store(Path(path))
    marker = store / ".project_root" if store else None
    return marker.read_text("utf-8-sig", "replace").strip() if marker and marker.is_file() else ""


def typed_text(text: str) -> str:
    """What the user wrote, without what Gemini CLI put around it. "" if none of it is theirs."""
    text = _HOOK_CONTEXT.sub("", text).partition(_ATTACHED_FILES)[0].strip()
    return "" if text.startswith(_NOISE_OPENINGS) else text


def last_compaction(path: str) -> int:
    """Where the chat was last replaced by a summary, or 0. No event says so."""
    with open(path, "rb") as file:
        return last_position(file, _REPLY_TO_A_SUMMARY)


def _project_store(path: Path) -> Path | None:
    """`.gemini/tmp/<project>`. A subagent's chat lies one folder deeper than the others."""
    return next((parent.parent for parent in path.absolute().parents[:2] if parent.name == "chats"), None)


def _unwrapped(entries: Entries) -> Iterator[tuple[int, Json | Unreadable]]:
    for number, entry in entries:
        yield number, entry
        if isinstance(entry, dict) and recognises(entry):
            for message in sequence(entry.get("messages")):
                flaw = Unreadable("a message that is no JSON object", number)
                yield number, message if isinstance(message, dict) else flaw
                yield number, _END_OF_MESSAGE


def _without_copies(entries: Entries) -> Iterator[tuple[int, Json | Skipped | Unreadable]]:
    """A compaction writes the turns that it keeps again, under new ids, and then removes the old ones.

    A message that was really said is followed by a `$set`, or names the model that wrote it.
    """
    held: list[tuple[int, Json]] = []
    for number, entry in entries:
        if isinstance(entry, dict) and "type" in entry and "model" not in entry:
            held.append((number, entry))
            continue
        if isinstance(entry, dict) and "removeIds" in mapping(entry.get("$patch")):
            yield from ((line, Skipped("copied by a compaction", line)) for line, _ in held)
        else:
            yield from held
        held = []
        yield number, entry
    yield from held


def _messages_in(entry: Json, role: str, session: str) -> Iterator[ImportedMessage]:
    at = iso_time(entry.get("timestamp"))
    # The display form is the prompt as typed, before files and custom commands were expanded.
    text = _text(entry.get("displayContent") or entry.get("content"))
    if text := typed_text(text) if role == "user" else text.strip():
        message_id = string(entry.get("id")) or digest(role, at, text)
        yield ImportedMessage(session, message_id, role, [text_block(text)], at)
    for call in mappings(entry.get("toolCalls")):
        call_id, name = string(call.get("id")), string(call.get("name"))
        if not (call_id and name and call.get("status") in _FINISHED):
            continue
        # Messages of their own, since the reply's text may have been captured before they were made.
        use = tool_use(call_id, name, mapping(call.get("args")))
        ended = iso_time(call.get("timestamp")) or at
        yield ImportedMessage(session, digest(entry.get("id"), call_id), "assistant", [use], ended)
        yield ImportedMessage(
            session, digest(entry.get("id"), call_id, "result"), "user", [_result(call)], ended
        )


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    parts = [content] if isinstance(content, dict) else mappings(content)
    texts = (string(part.get("text")) for part in parts if not part.get("thought"))
    return "\n".join(filter(None, texts))


def _result(call: Json) -> Json:
    answers = (mapping(part.get("functionResponse")) for part in mappings(call.get("result")))
    response = next((mapping(a.get("response")) for a in answers if a.get("id") in (call["id"], None)), {})
    text = string(response.get("output")) or string(response.get("error"))
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    # A command that ran and failed still has the status "success".
    exited_badly = call["name"] == "run_shell_command" and bool(_FAILED_COMMAND.search(text))
    return tool_result(call["id"], text, failed=call["status"] != "success" or exited_badly)
