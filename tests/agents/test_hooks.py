import json
import os
import subprocess

import pytest

from memory.projects.spaces import project_space
from tests.agents.machine import context_in, repository
from tests.agents.relay import reply
from tests.support.processes import HOLDFAST, eventually

PORT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database use?"
REPLY = "I moved the nightly backup of the ledger to 03:00."


def test_a_conversation_opens_with_the_projects_and_the_persons_notes(machine, holdfast, lanes):
    holdfast.remember(machine.space, PORT)
    holdfast.remember(f"user/{machine.login}", "Ines prefers short commit messages.", pinned=True)
    output = machine.conversation().event("SessionStart", source="startup")
    assert output["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    assert PORT in context_in(output)
    assert "short commit messages" in context_in(output)
    assert lanes(machine.space)["claude-code"]["turns"] == 1


def test_a_memory_is_given_once_until_the_context_is_compacted(machine, holdfast, texts):
    holdfast.capture(machine.space, "earlier", [{"role": "user", "content": PORT}])
    assert texts(machine.space) == [PORT]
    conversation = machine.conversation()
    assert PORT in conversation.prompt(QUESTION)
    conversation.start("resume")
    assert conversation.prompt(QUESTION) == ""
    conversation.start("compact")
    assert PORT in conversation.prompt(QUESTION)


def test_what_was_just_said_reaches_only_other_conversations(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    conversation.stop()
    assert texts(machine.space) == [PORT]
    assert conversation.prompt(QUESTION) == ""
    assert PORT in machine.conversation().prompt(QUESTION)


@pytest.mark.parametrize(("first", "second"), [("north/api", "south/api"), ("a/b-c", "a-b/c")])
def test_case_15_a_second_project_gets_nothing_from_the_first(machine, texts, first, second):
    first, second = repository(machine.folder / first), repository(machine.folder / second)
    conversation = machine.conversation(first)
    conversation.says("user", "Tests use port 7001")
    conversation.stop()
    assert texts(project_space(first)) == ["Tests use port 7001"]
    other = machine.conversation(second)
    assert (other.start(), other.prompt("Which port do tests use?")) == ("", "")
    assert "7001" in machine.conversation(first).prompt("Which port do tests use?")


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PreCompact", {"trigger": "auto", "custom_instructions": None}),
        ("SessionEnd", {"reason": "prompt_input_exit"}),
        ("UserPromptSubmit", {"prompt": "Tell me a joke about penguins."}),
    ],
)
def test_a_reply_that_was_half_written_at_stop_is_caught_at_the_next_event(machine, texts, event, fields):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    line = conversation.line("assistant", REPLY)
    conversation.write(line[:90])
    conversation.stop()
    assert texts(machine.space) == [PORT]
    conversation.write(line[90:])
    assert conversation.event(event, **fields) == {}
    assert texts(machine.space) == [REPLY, PORT]


def test_importing_a_captured_transcript_doubles_nothing(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    conversation.folder = repository(machine.folder / "elsewhere")
    conversation.stop()
    assert texts(machine.space) == [PORT]
    conversation.says("assistant", REPLY)
    assert machine.run("import", conversation.transcript).returncode == 0
    conversation.stop()
    assert texts(machine.space) == [REPLY, PORT]


def test_the_override_sends_hooks_and_imports_to_one_space(machine, name, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    conversation.event("Stop", {"HOLDFAST_SPACE": name})
    report = machine.json("import", conversation.transcript, HOLDFAST_SPACE=name)
    assert (report["added"], report["repeated"], texts(name)) == (0, 1, [PORT])


def test_a_fork_captures_only_what_is_said_after_it(machine, texts):
    parent, fork = machine.conversation(), machine.conversation()
    parent.says("user", PORT)
    parent.stop()
    fork.start("fork")
    fork.write(parent.transcript.read_text().replace(parent.id, fork.id))
    fork.says("assistant", REPLY)
    fork.stop()
    assert texts(machine.space) == [REPLY, PORT]


def test_an_outage_is_told_once_and_everything_owed_arrives_later(machine, server, dead_url, texts, lanes):
    machine.point_at(dead_url)
    conversation = machine.conversation()
    assert "holdfast up" in conversation.event("UserPromptSubmit", prompt=PORT)["systemMessage"]
    conversation.says("user", PORT)
    conversation.stop()
    assert conversation.event("UserPromptSubmit", prompt=QUESTION) == {}
    conversation.event("SessionEnd", reason="other")
    spooled = "".join(path.read_text() for path in (machine.holdfast_home / "spool").iterdir())
    assert str(conversation.transcript) in spooled
    assert "staging" not in spooled

    machine.point_at(server.url)
    elsewhere = machine.conversation(repository(machine.folder / "elsewhere"))
    elsewhere.start()
    elsewhere.stop()
    assert texts(machine.space) == [PORT]
    assert lanes(machine.space)["claude-code"]["causes"] == {"unreachable": 2}

    machine.point_at(dead_url)
    assert "systemMessage" in elsewhere.event("UserPromptSubmit", prompt=QUESTION)


@pytest.mark.parametrize("fault", ["lose", reply(500, b"")], ids=["lost", "failed"])
def test_a_turn_without_a_reply_has_one_empty_receipt_and_gets_its_block_next(
    machine, relay, holdfast, lanes, fault
):
    holdfast.remember(machine.space, PORT)
    machine.point_at(relay.url)
    relay.faults.append(fault)
    conversation = machine.conversation()
    assert conversation.prompt(QUESTION) == ""
    conversation.stop()
    assert PORT in conversation.prompt(QUESTION)
    lane = lanes(machine.space)["claude-code"]
    assert (lane["turns"], lane["empty"]) == (2, 1)


def test_a_long_backlog_is_delivered_by_a_process_of_its_own(machine, holdfast):
    conversation = machine.conversation()
    for n in range(12):
        conversation.says(
            "user", [{"type": "tool_result", "tool_use_id": f"t{n}", "content": "ok " * 40_000}]
        )
    conversation.says("assistant", REPLY)
    (machine.project / "json.py").write_text("raise SystemExit('the project shadowed a module')")
    conversation.stop()
    assert eventually(lambda: holdfast.recall(machine.space, "nightly backup of the ledger").block)
    eventually(lambda: not (machine.holdfast_home / "spool" / "delivering").exists())


def test_a_message_that_the_server_refuses_holds_up_no_other(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    deep = json.loads('{"a":' * 80 + "1" + "}" * 80)
    conversation.says("assistant", [{"type": "tool_use", "id": "t1", "name": "run", "input": deep}])
    conversation.says("assistant", REPLY)
    conversation.stop()
    assert texts(machine.space) == [REPLY, PORT]
    assert "left out a message" in conversation.event("SessionStart", source="resume")["systemMessage"]


def test_a_bad_space_name_is_told_and_loses_nothing(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    bad = {"HOLDFAST_SPACE": "team//kiln"}
    assert "team//kiln" in conversation.event("UserPromptSubmit", bad, prompt=PORT)["systemMessage"]
    conversation.event("Stop", bad)
    conversation.stop()
    assert texts(machine.space) == [PORT]


def test_a_transcript_owed_to_one_server_does_not_go_to_another(machine, texts):
    conversation = machine.conversation()
    conversation.says("user", PORT)
    conversation.event("Stop", {"HOLDFAST_URL": "an address that is mistyped"})
    machine.conversation().stop()
    assert texts(machine.space) == []
    conversation.stop()
    assert texts(machine.space) == [PORT]


def test_old_transcripts_are_forgotten_only_once_delivered(machine, relay, texts):
    machine.point_at(relay.url)
    delivered, owed = machine.conversation(), machine.conversation()
    delivered.says("user", PORT)
    delivered.stop()
    owed.says("user", REPLY)
    forbidden = reply(403, b'{"error": {"code": "forbidden", "message": "Read-only token."}}')
    relay.faults.extend([forbidden, forbidden])
    owed.stop()
    for path in (machine.holdfast_home / "spool").iterdir():
        os.utime(path, (0, 0))
    latest = machine.conversation()
    latest.stop()
    assert len(list((machine.holdfast_home / "spool").glob("*.session"))) == 2
    latest.stop()
    assert texts(machine.space) == [REPLY, PORT]


def test_a_silent_server_does_not_hold_the_prompt(machine, relay):
    machine.point_at(relay.url)
    relay.faults.append("silence")
    output = machine.conversation().event("UserPromptSubmit", {"HOLDFAST_HOOK_TIMEOUT": "3"}, prompt=QUESTION)
    assert "did not answer" in output["systemMessage"]


def test_the_hook_ends_even_if_its_input_never_does(machine):
    environment = machine.environment | {"HOLDFAST_HOOK_TIMEOUT": "0.2"}
    with subprocess.Popen([HOLDFAST, "hook"], stdin=subprocess.PIPE, env=environment) as process:
        assert process.wait(30) == 0


@pytest.mark.parametrize("payload", ["", "[1]", '{"hook_event_name": "Stop", "session_id": 7}'])
def test_bad_input_is_named_and_still_exits_0(machine, payload):
    done = machine.run("hook", "--unknown-flag", input=payload)
    assert (done.returncode, done.stdout) == (0, "")
    assert "BadEvent" in done.stderr


def test_a_huge_prompt_with_a_broken_character_still_gets_memory(machine, holdfast):
    holdfast.remember(machine.space, PORT)
    assert PORT in machine.conversation().prompt(f"{QUESTION} \ud83c" + "\n" * 300_000)


def test_a_spool_that_cannot_be_written_is_told_and_memory_still_comes(machine, holdfast):
    holdfast.remember(machine.space, PORT)
    (machine.holdfast_home / "spool").write_text("a file in the folder's place")
    output = machine.conversation().event("SessionStart", source="startup")
    assert PORT in context_in(output)
    assert "cannot write its spool" in output["systemMessage"]


def test_the_extractors_own_claude_is_left_alone(machine, relay):
    machine.point_at(relay.url)
    assert machine.conversation().event("UserPromptSubmit", {"HOLDFAST_MODEL_CALL": "1"}, prompt=PORT) == {}
    assert relay.paths == []
