"""ChatGPT's data export."""

import re
from collections.abc import Iterator

from memory.formats.dates import machine_time
from memory.formats.json_values import mapping, sequence, string
from memory.formats.records import ImportedMessage, Json, Note, Record, Skipped, Title, digest
from memory.predicates.limits import SPOKEN_ROLES

_UNTITLED = "New chat"
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue206]|【\\d+(?::\\d+)?†[^【】]*】")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')


def recognises(entry: Json) -> bool:
    return isinstance(entry.get("mapping"), dict) or {"current_node", "create_time"} <= entry.keys()


def read(chat: Json, line: int) -> Iterator[Record]:
    nodes = {key: mapping(node) for key, node in mapping(chat.get("mapping")).items()}
    if chat.get("is_do_not_remember") is True:
        yield Skipped("chats marked as not to be remembered", line)
        return
    if not any(node.get("message") for node in nodes.values()):
        yield Skipped("empty chats", line)
        return
    at = machine_time(chat.get("create_time"))
    branch = _shown_branch(nodes, string(chat.get("current_node")))
    name = string(chat.get("conversation_id")) or string(chat.get("id")) or digest(min(branch[:1] or nodes))
    for key in nodes.keys() - set(branch):
        if nodes[key].get("message"):
            yield Skipped("edited or retried", line)
    for key in branch:
        if message := mapping(nodes[key].get("message")):
            at = machine_time(message.get("create_time")) or at
            yield from _records(message, ImportedMessage(name, key, "", "", at, line=line))
    if (title := string(chat.get("title")).strip()) not in ("", _UNTITLED):
        yield Title(name, title, line=line)


def _shown_branch(nodes: dict[str, Json], leaf: str) -> list[str]:
    if leaf not in nodes:
        parents = {string(node.get("parent")) for node in nodes.values()}
        leaves = nodes.keys() - parents
        leaf = max(
            leaves,
            key=lambda key: (_written_at(nodes[key]), _rank_among_retries(nodes, key), key),
            default="",
        )
    branch: dict[str, None] = {}
    while leaf in nodes and leaf not in branch:
        branch[leaf] = None
        leaf = string(nodes[leaf].get("parent"))
    return list(reversed(branch))


def _rank_among_retries(nodes: dict[str, Json], key: str) -> int:
    siblings = sequence(nodes.get(string(nodes[key].get("parent")), {}).get("children"))
    return siblings.index(key) if key in siblings else 0


def _written_at(node: Json) -> str:
    return machine_time(mapping(node.get("message")).get("create_time")) or ""


def _records(message: Json, base: ImportedMessage) -> Iterator[Record]:
    role = mapping(message.get("author")).get("role")
    content = mapping(message.get("content"))
    recipient = message.get("recipient") or "all"
    if content.get("content_type") == "user_editable_context":
        texts = (
            _without_preamble(string(content.get(field))) for field in ("user_profile", "user_instructions")
        )
        notes: list[Record] = [_note(text, base) for text in texts if text]
        yield from notes or [Skipped("no text", base.line)]
    elif role == "assistant" and recipient == "bio" and (text := _text(content)):
        forgets = re.match(r"forget\b", text, re.IGNORECASE)
        yield Skipped("requests to forget", base.line) if forgets else _note(text, base)
    elif (
        role not in SPOKEN_ROLES
        or recipient != "all"
        or content.get("content_type") not in ("text", "multimodal_text")
        or mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
    ):
        yield Skipped("written by the tool itself", base.line)
    elif text := _text(content):
        yield base._replace(role=role, content=text)
    else:
        yield Skipped("no text", base.line)


def _note(text: str, base: ImportedMessage) -> Note:
    return Note(text, f"chatgpt:{digest(text)}", base.at, line=base.line)


def _without_preamble(context: str) -> str:
    """Custom instructions come fenced, after a preamble that is addressed to the model."""
    _, fence, rest = context.partition("```")
    return (rest.rpartition("```")[0] or rest if fence else context).strip()


def _text(content: Json) -> str:
    parts = sequence(content.get("parts")) or [content]
    texts = (string(part) or string(mapping(part).get("text")) for part in parts)
    return _CITATION.sub("", _ENTITY.sub(r"\1", "\n\n".join(filter(None, texts)))).strip()
