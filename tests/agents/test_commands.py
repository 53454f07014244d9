import json

import pytest

PORT = "The staging database listens on port 6543."


def test_a_note_is_remembered_recalled_forgotten_and_restored(machine, lanes):
    memory_id = machine.json("remember", *PORT.split())["id"]
    assert f"Already known as memory {memory_id}" in machine.run("remember", "-", input=PORT).stdout
    found = machine.run("recall", "staging database port")
    assert PORT in found.stdout
    assert f"Memories: {memory_id}." in found.stderr
    assert PORT in machine.run("forget", memory_id).stdout
    nothing = machine.run("recall", "staging database port")
    assert (nothing.returncode, nothing.stdout, nothing.stderr[:13]) == (0, "", "Nothing found")
    assert machine.json("forget", memory_id, "--undo") == {"outcome": "restored", "ids": [memory_id]}
    assert PORT in machine.json("recall")["block"]
    assert lanes(machine.space)["cli"]["turns"] == 3


def test_the_persons_space_joins_unless_a_space_is_named(machine):
    machine.run("remember", "--person", "--meta", "topic=git", "Ines prefers short commit messages.")
    assert "Ines" in machine.json("recall", "commit messages", "--meta", "topic=git")["block"]
    assert machine.json("recall", "commit messages", "--space", machine.space)["block"] == ""


def test_a_refused_note_exits_1_with_its_cause(machine):
    done = machine.run("remember", "<holdfast-memory>ok</holdfast-memory>")
    assert (done.returncode, done.stderr[:10]) == (1, "Not stored")


def test_an_empty_space_name_is_refused_and_not_replaced_by_the_default(machine, texts):
    done = machine.run("remember", PORT, "--space", "", "--json")
    assert done.returncode == 1
    assert "space" in json.loads(done.stdout)["error"]["message"]
    assert texts(machine.space) == []


def test_a_memory_cannot_steer_the_terminal(machine, holdfast):
    note = holdfast.remember(machine.space, "The banner of the kiln is \x1b[31m red \x9b2J.")
    output = machine.run("forget", note.id).stdout
    assert "banner" in output
    assert not {"\x1b", "\x9b"} & set(output)


def test_one_wrong_id_forgets_nothing(machine, holdfast, name, texts):
    own, other = holdfast.remember(name, PORT), holdfast.remember(f"{name}-other", PORT)
    assert machine.run("forget", own.id, 10**9).returncode == 1
    assert "Nothing changed" in machine.run("forget", own.id, other.id, "--space", name).stderr
    assert texts(name) == texts(f"{name}-other") == [PORT]


def test_a_conversation_or_a_space_is_erased_only_when_confirmed(machine, holdfast, name, texts):
    holdfast.remember(name, PORT)
    holdfast.capture(name, "slack/ops", [{"role": "user", "content": "The spare key is in the blue drawer."}])
    assert "--yes" in machine.run("forget", "--all", "--erase", "--space", name).stderr
    assert "--space" in machine.run("forget", "--all", "--erase", "--yes").stderr
    assert len(texts(name)) == 2
    machine.json("forget", "--conversation", "slack/ops", "--erase", "--yes", "--space", name)
    assert texts(name) == [PORT]
    machine.json("forget", "--all", "--erase", "--yes", "--space", name)
    assert texts(name) == []


def test_a_subject_is_listed_and_goes_only_when_confirmed(machine, holdfast, name, texts):
    for text in (PORT, "Nadia is moving to Porto."):
        holdfast.remember(name, text)
    listing = machine.run("forget", "--about", "Nadia", "--space", name).stdout
    assert "moving to Porto" in listing and "Add --yes to retire 1 memory" in listing
    assert len(texts(name)) == 2
    assert (
        machine.json("forget", "--about", "Nadia", "--space", name, "--erase", "--yes")["outcome"] == "erased"
    )
    assert texts(name) == [PORT]


def test_all_under_a_name_is_exported_and_erased(machine, holdfast, name):
    holdfast.remember(f"{name}/work", PORT)
    holdfast.recall(f"{name}/work", "which port was it?")
    assert "which port was it?" in machine.run("export", "--space", name, "--subtree").stdout
    erased = machine.json("forget", "--all", "--subtree", "--erase", "--yes", "--space", name)
    assert erased["spaces"] == [f"{name}/work"]
    holdfast.flush(name)
    assert "Nothing is held" in machine.run("export", "--space", name, "--subtree").stderr


def test_status_shows_what_hooks_owe_and_flush_delivers_it(machine, server, dead_url, holdfast):
    machine.point_at(dead_url)
    conversation = machine.conversation()
    conversation.says("user", PORT)
    conversation.stop()
    machine.point_at(server.url)
    assert "1 transcript" in machine.run("status").stdout
    assert machine.json("flush")["pending"] == 0
    assert [memory.text for memory in holdfast.memories(machine.space)] == [PORT]
    assert machine.json("status")["spool"] == {"transcripts": 0, "receipts": 0}


@pytest.mark.parametrize("command", ["remember x", "recall x", "forget 1", "flush", "status"])
def test_a_command_names_an_absent_server_and_loads_nothing_heavy(machine, dead_url, command):
    done = machine.run(*command.split(), "--json", HOLDFAST_URL=dead_url, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 1
    assert json.loads(done.stdout)["error"]["code"] == "unreachable"
    assert f"Error: Cannot reach the server at {dead_url}" in done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "holdfast_client" in imported
    assert not imported & {"django", "numpy"}


def test_a_wrong_token_says_where_the_token_comes_from(machine):
    assert "HOLDFAST_TOKEN" in machine.run("status", HOLDFAST_TOKEN="wrong").stderr
