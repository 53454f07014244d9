"""For each reader, a file that says given things, with what its tool writes around them."""

import csv
import io
import json
import random
from typing import NamedTuple

from tests.exchange.importing import as_lines

AT = "2025-03-14T09:00:00Z"
ROLES = ("user", "assistant")


class MadeUp(NamedTuple):
    name: str
    content: str
    # How many items it holds besides what was said: lines of the tool's own, and damaged ones.
    skipped: int = 0
    unreadable: int = 0


def turns(said):
    return [(f"m{n}", ROLES[n % 2], text) for n, text in enumerate(said)]


def claude_code(said):
    lines = [
        {"type": role, "uuid": key, "sessionId": "s1", "timestamp": AT, "message": {"content": text}}
        for key, role, text in turns(said)
    ]
    title = {"type": "custom-title", "sessionId": "s1", "customTitle": "Trip to Lisbon"}
    return MadeUp("s1.jsonl", as_lines([*lines, title, {"type": "user", "sessionId": "s1"}]), 1, 1)


def codex(said):
    items = ({"type": "message", "role": role, "content": text} for _, role, text in turns(said))
    lines = [
        {"type": "session_meta", "payload": {"id": "s2", "timestamp": AT}},
        *({"type": "response_item", "payload": item} for item in items),
        {"type": "event_msg", "payload": {"type": "thread_name_updated", "thread_name": "Trip to Lisbon"}},
    ]
    return MadeUp("rollout.jsonl", as_lines(lines), 2)


def openclaw(said):
    lines = [
        {"type": "session", "id": "s3", "cwd": "/home/ada/claw", "timestamp": AT},
        {"type": "custom_message", "customType": "reminder", "content": "Check the gateway."},
        *(
            {"type": "message", "id": key, "timestamp": AT, "message": {"role": role, "content": text}}
            for key, role, text in turns(said)
        ),
        {"type": "session_info", "name": "Trip to Lisbon"},
        {"type": "message", "message": {}},
    ]
    return MadeUp("s3.jsonl", as_lines(lines), 3, 1)


def _gemini_messages(said):
    types = {"user": "user", "assistant": "gemini"}
    return [
        {"id": key, "timestamp": AT, "type": types[role], "content": text} for key, role, text in turns(said)
    ]


def gemini(said):
    lines = [{"sessionId": "s6", "projectHash": "p"}, *_gemini_messages(said)]
    return MadeUp("session.jsonl", as_lines([*lines, {"$set": {"summary": "Trip to Lisbon"}}]), 2)


def older_gemini(said):
    chat = {"sessionId": "s7", "projectHash": "p", "summary": "Trip to Lisbon"}
    return MadeUp("session.json", json.dumps(chat | {"messages": [*_gemini_messages(said), 7]}), 0, 1)


def aider(said):
    body = "".join(f"#### {text}  \n\n" if role == "user" else f"{text}\n\n" for _, role, text in turns(said))
    return MadeUp("history.md", f"# aider chat started at 2025-03-14 09:00:00\n\n> Aider v1  \n\n{body}", 1)


def chatgpt(said):
    def node(parent, role, text):
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}},
        }

    nodes = {key: node(f"m{n - 1}", role, text) for n, (key, role, text) in enumerate(turns(said))}
    nodes["m-1"] = {"parent": None, "message": None}
    nodes["abandoned"] = node("m-1", "user", "Never mind the van.")
    chat = {"title": "Trip to Lisbon", "create_time": 1741942800, "current_node": f"m{len(said) - 1}"}
    return MadeUp("chat.json", json.dumps(chat | {"mapping": nodes}), 1)


def claude_ai(said):
    senders = {"user": "human", "assistant": "assistant"}
    messages = [{"uuid": key, "sender": senders[role], "text": text} for key, role, text in turns(said)]
    chat = {"uuid": "s4", "name": "Trip to Lisbon", "created_at": AT, "chat_messages": [*messages, 7]}
    return MadeUp("conversations.json", json.dumps([chat, {"uuid": "s5", "chat_messages": []}]), 1, 1)


def claude_ai_memories(said):
    files = [
        {"path": "/notes.md", "content": "\n".join(f"- {text}" for text in said[2:]), "updated_at": AT},
        {},
    ]
    memories = {"project_memories": {"p": said[0], "q": said[1]}, "memory_files": files}
    return MadeUp("account.json", json.dumps(memories), 0, 1)


def json_messages(said):
    messages = [{"role": role, "content": text} for _, role, text in turns(said)]
    chat = {
        "title": "Trip to Lisbon",
        "messages": [{"role": "system", "content": "Be brief."}, *messages, None],
    }
    return MadeUp("messages.json", json.dumps(chat), 1, 1)


def json_notes(said):
    notes = [{"text": text, "notes": [], "date": AT} for text in said]
    return MadeUp("notes.json", json.dumps({"count": len(said), "results": [*notes, 7]}), 0, 1)


def mem0(said):
    memories = [{"id": n, "memory": text} for n, text in enumerate(said)]
    return MadeUp("mem0.json", json.dumps({"results": [*memories, {"memory": "Old", "replaced_by": 1}]}), 1)


def mcp_memory(said):
    entities = [{"name": "Van", "entityType": "thing", "observations": [*said, " ", 7]}]
    return MadeUp(
        "graph.json", json.dumps({"entities": entities, "relations": [{"relationType": "owns"}]}), 1, 2
    )


def table(said):
    rows = io.StringIO()
    csv.writer(rows).writerows([("note", "date"), *((text, "") for text in said), ("Tea", "soon")])
    return MadeUp("notes.csv", rows.getvalue(), 0, 1)


def markdown(said):
    return MadeUp(
        "notes.md", "<!-- mine -->\n## Later\n## Notes\n" + "".join(f"- {text}\n" for text in said), 2
    )


def text(said):
    return MadeUp("notes.txt", "\n".join(said))


TITLED = [claude_code, codex, openclaw, gemini, older_gemini, chatgpt, claude_ai, json_messages]
OF_JSON = [*TITLED, claude_ai_memories, json_notes, mem0, mcp_memory]
READERS = [*OF_JSON, aider, table, markdown, text]


def sayings(seed):
    """With repeats, repeats in other spelling, and small talk."""
    chance = random.Random(seed)
    facts = [f"Crate {n} is on shelf {chance.randrange(9)}" for n in range(5)]
    spellings = (str, str, str.lower, lambda fact: f"{fact}.", lambda _: "thanks")
    return facts[:2] + [chance.choice(spellings)(chance.choice(facts)) for _ in range(chance.randint(6, 12))]
