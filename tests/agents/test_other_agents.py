"""Codex and Gemini CLI: their hooks, and the reading of transcripts that are still being written."""

import json
from types import SimpleNamespace

import pytest

from holdfast.agents.spool import session_name
from memory.formats import codex_live, gemini
from memory.formats.blocks import text_of
from memory.formats.recognise import records_under
from memory.formats.records import ImportedMessage, Notice, Unreadable
from tests.agents.machine import CodexConversation, GeminiConversation

PORT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database use?"
RULE = "Releases go out on Tuesdays."
REPLY = "I moved the nightly backup of the ledger to 03:00."


@pytest.mark.parametrize(("kind", "lane"), [(CodexConversation, "codex"), (GeminiConversation, "gemini")])
def test_an_agent_gets_and_leaves_memory_in_the_projects_space(machine, holdfast, texts, lanes, kind, lane):
    holdfast.remember(machine.space, RULE, pinned=True)
    earlier = kind(machine, machine.project)
    opening = earlier.start()
    assert RULE in opening
    earlier.is_given(opening)
    earlier.says("user", PORT)
    earlier.says("assistant", REPLY)
    earlier.stop()
    assert {PORT, REPLY} <= set(texts(machine.space))
    assert PORT in kind(machine, machine.project).prompt(QUESTION)
    assert lanes(machine.space)[lane]["turns"] == 2
    report = machine.json("import", earlier.transcript)
    assert (report["added"], report["repeated"]) == (0, 2)


def test_after_geminis_compression_the_next_prompt_gets_the_opening_again(machine, holdfast):
    holdfast.remember(machine.space, RULE, pinned=True)
    chat = GeminiConversation(machine, machine.project)
    assert RULE in chat.start()
    chat.is_compressed(kept=PORT)
    assert chat.prompt("Tell me a joke about penguins.").count(RULE) == 1
    assert RULE not in chat.prompt("Tell me another.")


def test_gemini_drops_what_a_resumed_start_gives_so_the_opening_comes_with_the_prompt(machine, holdfast):
    holdfast.remember(machine.space, RULE, pinned=True)
    chat = GeminiConversation(machine, machine.project)
    assert RULE in chat.start()
    assert chat.event("SessionStart", source="resume", transcript_path=f"{chat.transcript}.new") == {}
    assert RULE in chat.prompt("Tell me a joke about penguins.")


def test_what_release_0_1_0_left_in_the_spool_is_delivered(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    fields = {"conversation": conversation.id, "transcript": str(conversation.transcript)}
    fields |= {"space": machine.space, "destination": "local", "mid_turn": False, "forked_at": 0.0}
    name = session_name(conversation.id, str(conversation.transcript))
    (machine.holdfast_home / "spool").mkdir()
    (machine.holdfast_home / "spool" / f"{name}.session").write_text(json.dumps(fields))
    machine.conversation().stop()
    assert PORT in texts(machine.space)


@pytest.fixture
def offline(tmp_path):
    return SimpleNamespace(home=tmp_path)


def imported(path):
    return [record for _, record in records_under(path, None) if isinstance(record, ImportedMessage)]


def in_pieces(reader, path, max_bytes):
    """What the server keeps of the smallest reads: the first message with each id."""
    kept, offset, more = {}, 0, True
    while more:
        messages, offset, more = reader.read_from(str(path), offset, max_bytes)
        kept |= {
            (m.conversation, m.id): m.for_capture() for m in messages if (m.conversation, m.id) not in kept
        }
    return list(kept.values())


@pytest.mark.parametrize("max_bytes", [1, 500, 1 << 20])
def test_a_rollout_read_in_pieces_gives_what_an_import_gives(offline, tmp_path, max_bytes):
    rollout = CodexConversation(offline, tmp_path)
    rollout.item("user", "A turn from before turns had ids.")
    rollout.item("user", "A turn from before turns had ids.")
    for _ in range(2):
        rollout.says("user", "Try again.")
        rollout.says("assistant", 'Still "task_started".')
        rollout.write("{damaged\n")
        rollout.says("assistant", 'Still "task_started".')
    rollout.record("event_msg", type="task_started", turn_id="a turn without words")
    rollout.record("response_item", type="function_call", name="exec_command", arguments="{}", call_id="c1")
    whole = [message.for_capture() for message in imported(rollout.transcript)]
    assert len(whole) == 9
    assert in_pieces(codex_live, rollout.transcript, max_bytes) == whole


def shell_call(status, output=""):
    answer = {"functionResponse": {"id": "c1", "response": {"output": output}}}
    call = {"id": "c1", "name": "run_shell_command", "args": {"command": "make"}, "status": status}
    return call | ({"result": [answer]} if output else {})


@pytest.fixture
def chat(offline, tmp_path):
    chat = GeminiConversation(offline, tmp_path / "kiln")
    chat.says("user", "<session_context>\nThe folder holds two files.</session_context>")
    chat.says(
        "user",
        "<hook_context>&lt;old&gt;</hook_context>\n\nBuild @a.c\n--- Content from referenced files ---\nx",
    )
    reply = chat.message("gemini", "Building.", model="m")
    chat.record(reply, {"$set": {}}, reply | {"toolCalls": [shell_call("scheduled")]})
    chat.record(reply | {"toolCalls": [shell_call("success", "Output: no rule\nExit Code: 2")]})
    chat.says("user", "I ran the following shell command:\n```sh\nls\n```")
    chat.is_compressed(kept="Build @a.c")
    chat.says("user", PORT)
    return chat


def test_a_gemini_chat_gives_each_message_once_and_nothing_that_the_tool_wrote(chat):
    prompt, reply, call, result, last = imported(chat.transcript)
    assert [text_of(message.content) for message in (prompt, reply, last)] == [
        "Build @a.c",
        "Building.",
        PORT,
    ]
    assert call.content[0]["input"] == {"command": "make"}
    assert (result.role, result.content[0]["is_error"]) == ("user", True)
    assert (prompt.conversation, prompt.folder) == (chat.id, str(chat.folder))


@pytest.mark.parametrize("max_bytes", [1, 1 << 20])
def test_a_gemini_chat_read_in_pieces_gives_what_an_import_gives(chat, max_bytes):
    whole = [message.for_capture() for message in imported(chat.transcript)]
    chat.write('{"id": "half", "type": "user", "content": "written')
    assert in_pieces(gemini, chat.transcript, max_bytes) == whole


def test_an_older_gemini_chat_is_one_object_and_says_when_its_project_is_unknown(tmp_path):
    path = tmp_path / "3fa9" / "chats" / "session.json"
    path.parent.mkdir(parents=True)
    messages = [
        {"id": "1", "type": "user", "content": PORT},
        {"id": "2", "type": "info", "content": "Saved."},
    ]
    path.write_text(json.dumps({"sessionId": "s", "projectHash": "3fa9", "messages": messages}, indent=2))
    (message,) = imported(path)
    assert (text_of(message.content), message.folder) == (PORT, str(tmp_path / "3fa9"))
    assert any(isinstance(record, Notice) for _, record in records_under(path, None))
    assert in_pieces(gemini, path, 1) == [message.for_capture()]


def test_a_gemini_subagents_prompt_is_not_the_users():
    header = {"sessionId": "s", "projectHash": "5f", "kind": "subagent"}
    records = gemini.read(enumerate([header, {"id": "1", "type": "user", "content": PORT}]), "", "")
    assert [record.name for record in records if isinstance(record, ImportedMessage)] == ["main agent"]


def test_of_geminis_home_only_the_chats_are_read(chat, tmp_path):
    log = [{"sessionId": chat.id, "type": "user", "message": "Build @a.c"}]
    (chat.transcript.parent.parent / "logs.json").write_text(json.dumps(log))
    (tmp_path / ".gemini" / "GEMINI.md").write_text("- Always answer in French.")
    read = [(file.format, record) for file, record in records_under(tmp_path / ".gemini", None)]
    assert {name for name, _ in read} == {"", "Gemini CLI"}
    assert not any(isinstance(record, Unreadable) for _, record in read)


def test_only_what_was_typed_is_the_query():
    assert codex_live.typed_text(f"# Context from my IDE\n## My request for Codex:\n{QUESTION}") == QUESTION
    assert gemini.typed_text(f"<hook_context>{RULE}</hook_context>\n\n{QUESTION}") == QUESTION
