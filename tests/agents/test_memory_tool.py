import asyncio
import random
import re
from collections import Counter

import pytest
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from holdfast_client import Holdfast
from holdfast_client.anthropic import AsyncMemoryTool, MemoryTool, with_memory
from tests.agents.model import Model
from tests.agents.test_wrapper import CALL, PORT, QUESTION, user

VIEW_ROOT = {"command": "view", "path": "/memories"}
NAMES = ["a.md", "A.md", "b", "b/c.txt", "b/d", "b/d/e.md", "b/.hidden", "b.md", "ü %_.md"]
ODD_PATHS = [
    "/memories",
    "/memories/",
    "/memories//b",
    "/memories/./a.md",
    "/memories/../a.md",
    "/elsewhere/a.md",
]
PIECES = [
    "tea",
    "- Ana likes tea",
    "# Drinks",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    " ",
    "é☕",
    "aa",
    "a",
    "x" * 1100,
]


@pytest.fixture
def tool(holdfast, name):
    return MemoryTool(name, server=holdfast, deadline=60)


def some_command(chance, files):
    def path(existing=0.0):
        if files and chance.random() < existing:
            return chance.choice(sorted(files))
        return chance.choice(ODD_PATHS) if chance.random() < 0.15 else f"/memories/{chance.choice(NAMES)}"

    def text(most):
        return "".join(chance.choices(PIECES, k=chance.randrange(most)))

    edited = path(0.8)
    start = chance.randrange(len(files.get(edited) or " "))
    old = files.get(edited, "tea")[start : start + chance.randrange(12)]
    return chance.choice(
        [
            {"command": "view", "path": path()},
            {"command": "view", "path": edited, "view_range": [chance.randint(-1, 4), chance.randint(-2, 6)]},
            *[{"command": "create", "path": path(), "file_text": text(9)}] * 2,
            *[{"command": "str_replace", "path": edited, "old_str": old, "new_str": text(4)}] * 2,
            {"command": "str_replace", "path": edited, "old_str": "coffee", "new_str": ""},
            *[
                {
                    "command": "insert",
                    "path": edited,
                    "insert_line": chance.randint(-1, 3),
                    "insert_text": text(4),
                }
            ]
            * 2,
            {"command": "delete", "path": path()},
            {"command": "rename", "old_path": path(0.5), "new_path": path()},
        ]
    )


def outcome(tool, command):
    try:
        result = tool.call(command)
    except ToolError as error:
        return "error", str(error)[:300]  # Ours lists only the first of very many matches.
    # A folder's size on a disk says nothing.
    return "done", re.sub(r"(?<=hidden items:\n)\S+|^\S+(?=\t.*/$)", "", result, flags=re.MULTILINE)


@pytest.mark.parametrize("seed", range(3))
def test_it_answers_generated_commands_as_the_sdks_own_tool_does(holdfast, name, tmp_path, seed):
    ours = MemoryTool(name, server=holdfast, deadline=60, opening=False)
    reference, chance, files, seen = (
        BetaLocalFilesystemMemoryTool(tmp_path),
        random.Random(seed),
        {},
        Counter(),
    )
    for _ in range(120):
        command = some_command(chance, files)
        got, expected = outcome(ours, command), outcome(reference, command)
        seen[command["command"], expected[0]] += 1
        # What its file system says, and what it says of a path that is not ours, is worded otherwise.
        is_odd = expected[1].startswith(("memory: ", "Path must")) or (
            expected[0] == "error" and command.get("path") in ODD_PATHS
        )
        assert got[0] == expected[0] and (is_odd or got == expected), command
        on_disk = (each for each in tmp_path.rglob("*") if each.is_file())
        files = {f"/{each.relative_to(tmp_path)}": each.read_bytes().decode() for each in on_disk}

    def read(path):
        return holdfast.request("GET", "files", params={"space": name, "path": path})

    listed = (entry["path"] for entry in read("/memories")["entries"] if not entry["folder"])
    assert {path: read(path)["text"] for path in listed} == files
    assert len(seen) == 12


def test_under_the_tool_runner_a_line_becomes_a_note_that_recall_finds(tool, holdfast, name, lanes):
    model = Model()
    commands = [VIEW_ROOT, {"command": "create", "path": "/memories/notes.md", "file_text": f"- {PORT}\n"}]
    model.script.extend(
        [{"type": "tool_use", "id": f"t{n}", "name": "memory", "input": each}]
        for n, each in enumerate(commands)
    )
    model.client().beta.messages.tool_runner(
        messages=[user("Keep the port.")], tools=[tool], **CALL
    ).until_done()
    assert model.requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert "File created successfully" in model.last_prompt()
    assert [(item.kind, item.text) for item in holdfast.recall(name, QUESTION).items] == [("note", PORT)]
    assert lanes(name)["memory-tool"]["turns"] == 1


def test_the_async_tool_works_on_the_same_files(tool, holdfast, name):
    async def work():
        other = AsyncMemoryTool(name, server=holdfast, deadline=60)
        await other.call({"command": "create", "path": "/memories/a/b.md", "file_text": "one two"})
        await other.call({"command": "str_replace", "path": "/memories/a/b.md", "old_str": " two"})
        viewed = tool.call({"command": "view", "path": "/memories/a/b.md"})
        await other.clear_all_memory()
        return viewed

    assert asyncio.run(work()).endswith("\n     1\tone")
    assert tool.call(VIEW_ROOT).endswith("\n0B\t/memories")


def test_case_22_the_first_view_of_a_conversation_gives_its_pins(holdfast, name, pins):
    tool = MemoryTool(name, conversation="chat", server=holdfast, deadline=60)
    assert pins(tool.call(VIEW_ROOT) + tool.call(VIEW_ROOT))


def test_beside_the_wrapper_it_repeats_no_pin(holdfast, name, pins):
    model, shared = Model(), {"conversation": "chat", "server": holdfast, "deadline": 60}
    model.script.append([{"type": "tool_use", "id": "t1", "name": "memory", "input": VIEW_ROOT}])
    runner = with_memory(model.client(), name, **shared).beta.messages.tool_runner
    runner(
        messages=[user("Give me a recipe for pad thai")], tools=[MemoryTool(name, **shared)], **CALL
    ).until_done()
    assert pins(model.requests[-1])


def test_a_model_cannot_name_another_space(tool, holdfast, name):
    tool.call({"command": "create", "path": "/memories/a.md", "file_text": PORT, "space": f"{name}-other"})
    assert holdfast.request("GET", "files", params={"space": f"{name}-other"})["entries"] == []
    assert PORT in tool.call({"command": "view", "path": "/memories/a.md"})


@pytest.mark.parametrize(
    "command",
    [{"command": "view"}, {"command": "create", "path": "/memories/a.md"}, {"command": "delete", "path": 7}],
)
def test_a_malformed_command_is_explained_to_the_model(tool, command):
    with pytest.raises(ToolError, match=r"^(path|file_text): "):
        tool.call(command)


def test_with_the_server_down_the_model_is_told_and_the_receipt_comes_later(
    relay, server, name, lanes, caplog
):
    tool = MemoryTool(name, server=Holdfast(relay.url, server.token), deadline=60)
    relay.faults.append(b"")
    with pytest.raises(ToolError, match="Go on without it"):
        tool.call(VIEW_ROOT)
    assert "goes on without memory" in caplog.text
    tool.call(VIEW_ROOT)
    assert lanes(name)["memory-tool"]["causes"]["unreachable"] == 1
