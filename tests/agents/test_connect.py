import json
import os
import pty
import subprocess
import tomllib

import pytest

from tests.agents.machine import CodexConversation, GeminiConversation, context_in
from tests.support.processes import HOLDFAST

THEIR_HOOK = {"type": "command", "command": "notify-send 'holdfast hook'"}
SETTINGS = {"model": "opus", "hooks": {"Stop": [{"hooks": [THEIR_HOOK]}]}, "env": {"GREETING": "olá"}}
SERVERS = {"numStartups": 3, "mcpServers": {"tickets": {"command": "tickets", "env": {"KEY": "marmot"}}}}


@pytest.fixture
def settings(machine):
    path = machine.home / ".claude" / "settings.json"
    path.parent.mkdir()
    path.write_text(json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n")
    return path


@pytest.fixture
def servers(machine):
    path = machine.home / ".claude.json"
    path.write_text(json.dumps(SERVERS, indent=2)[:-2] + ',\n  "history": "tea \\ud83c"\n}')
    return path


def test_connecting_twice_and_undoing_restores_both_files(machine, settings, servers):
    def contents():
        return settings.read_bytes(), servers.read_bytes()

    before = contents()
    shown = machine.run("connect", "claude-code", "--dry-run").stdout
    assert f"{HOLDFAST} hook" in shown
    assert "marmot" not in shown
    assert contents() == before

    assert "This folder's space is" in machine.run("connect", "claude-code").stdout
    connected = contents()
    hooks = json.loads(connected[0])["hooks"]
    assert set(hooks) == {"SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"}
    assert hooks["Stop"][0] == {"hooks": [THEIR_HOOK]}
    assert list(json.loads(connected[1])["mcpServers"]) == ["tickets", "holdfast"]

    assert "already connected" in machine.run("connect", "claude-code").stdout
    assert contents() == connected
    machine.run("connect", "claude-code", "--undo")
    assert contents() == before


def test_the_written_hook_works_from_a_bare_shell_and_holds_no_token(machine, holdfast, server):
    holdfast.remember(machine.space, "The staging database listens on port 6543.")
    moved = machine.holdfast_home.rename(machine.folder / "Ines's memory")
    folder = machine.folder / "claude work"
    variables = {"CLAUDE_CONFIG_DIR": str(folder), "HOLDFAST_TOKEN": server.token}
    machine.run("connect", "claude-code", **variables)
    machine.run("connect", "claude-code", HOLDFAST_HOME=str(moved), **variables)
    (group,) = json.loads((folder / "settings.json").read_text())["hooks"]["SessionStart"]
    output = subprocess.check_output(
        group["hooks"][0]["command"],
        shell=True,
        input=machine.conversation().payload("SessionStart", source="startup").encode(),
        env=machine.environment | {"PATH": ""},
    )
    assert "6543" in context_in(json.loads(output))
    assert server.token not in (folder / "settings.json").read_text() + (folder / ".claude.json").read_text()
    machine.run("connect", "claude-code", "--undo", **variables)
    assert json.loads((folder / "settings.json").read_text()) == {}


@pytest.mark.parametrize(
    "content", ['{"mcpServers": ', '{"mcpServers": []}', '{"mcpServers": {"holdfast": {"command": "ropes"}}}']
)
def test_a_file_that_cannot_be_merged_stops_both_changes(machine, settings, servers, content):
    servers.write_text(content)
    done = machine.run("connect", "claude-code")
    assert done.returncode == 1
    assert f"Cannot change {servers}" in done.stderr
    assert (json.loads(settings.read_text()), servers.read_text()) == (SETTINGS, content)


def test_a_linked_settings_file_stays_a_link_with_its_mode(machine, settings):
    target = settings.rename(machine.folder / "dotfiles.json")
    target.chmod(0o640)
    settings.symlink_to(target)
    machine.run("connect", "claude-code")
    assert settings.is_symlink()
    assert "SessionStart" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_any_other_client_gets_a_snippet_with_its_own_lane(machine):
    entry = json.loads(machine.run("connect", "zed").stdout)["mcpServers"]["holdfast"]
    assert (entry["command"], entry["args"]) == (HOLDFAST, ["mcp", "--lane", "zed"])
    assert not (machine.home / ".claude.json").exists()


THEIR_FILES = {
    "codex": (
        ".codex/config.toml",
        '# Mine.\nmodel = "x"  # quick\n\n[mcp_servers.tickets]\ncommand = "t"\n',
    ),
    "gemini": (".gemini/settings.json", '{\n\t// Mine.\n\t"ui": {"theme": "dark"} // quiet\n}\n'),
    "cursor": (".cursor/mcp.json", '{\n  "mcpServers": {\n    "tickets": {"command": "t"}\n  }\n}'),
}


@pytest.mark.parametrize("agent", THEIR_FILES)
def test_each_agent_is_connected_once_and_its_file_restored(machine, agent):
    name, theirs = THEIR_FILES[agent]
    path = machine.home / name
    path.parent.mkdir()
    path.write_text(theirs)
    assert "is connected" in machine.run("connect", agent).stdout
    assert HOLDFAST in path.read_text()
    assert "already connected" in machine.run("connect", agent).stdout
    assert "disconnected" in machine.run("connect", agent, "--undo").stdout
    assert path.read_text() == theirs
    assert not any(HOLDFAST in file.read_text() for file in path.parent.iterdir())


def test_codex_and_gemini_get_their_own_events_and_units_of_time(machine):
    machine.run("connect", "codex", CODEX_HOME=str(machine.folder))
    machine.run("connect", "gemini", GEMINI_CLI_HOME=str(machine.folder))

    def hooks(name):
        events = json.loads((machine.folder / name).read_text())["hooks"]
        found = {event: groups[0]["hooks"][0] for event, groups in events.items()}
        return {hook["command"] for hook in found.values()}, {
            event: h["timeout"] for event, h in found.items()
        }

    assert hooks("hooks.json") == (
        {f"{HOLDFAST} hook codex"},
        {"SessionStart": 30, "UserPromptSubmit": 30, "Stop": 30, "PreCompact": 30, "SessionEnd": 3},
    )
    assert hooks(".gemini/settings.json") == (
        {f"{HOLDFAST} hook gemini"},
        dict.fromkeys(["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"], 30_000),
    )
    entry = tomllib.loads((machine.folder / "config.toml").read_text())["mcp_servers"]["holdfast"]
    assert (entry["command"], entry["args"]) == (HOLDFAST, ["mcp", "--no-opening"])


def test_an_entry_that_was_pasted_into_cursor_gains_the_folder_and_keeps_its_token(machine):
    path = machine.home / ".cursor" / "mcp.json"
    pasted = json.loads(machine.run("connect", "cursor", "--print").stdout)
    assert not path.exists()
    pasted["mcpServers"]["holdfast"]["env"] = {"HOLDFAST_TOKEN": "marmot"}
    path.parent.mkdir()
    path.write_text(json.dumps(pasted))
    assert "marmot" not in machine.run("connect", "cursor").stdout
    entry = json.loads(path.read_text())["mcpServers"]["holdfast"]
    assert entry["args"] == ["mcp", "--lane", "cursor", "--folder", "${workspaceFolder}"]
    assert entry["env"] == {"HOLDFAST_TOKEN": "marmot"}


def test_history_is_only_offered_without_a_terminal_and_imported_by_its_flag(machine, texts):
    CodexConversation(machine, machine.project).says("user", "The kiln fires at cone six.")
    assert "holdfast connect codex --import" in machine.run("connect", "codex", input="y\n").stdout
    assert "transcript" not in machine.run("connect", "codex", "--no-import").stdout
    assert texts(machine.space) == []
    assert machine.run("connect", "codex", "--import").returncode == 0
    assert texts(machine.space) == ["The kiln fires at cone six."]


def test_on_a_terminal_history_is_imported_after_a_yes(machine, texts):
    GeminiConversation(machine, machine.project).says("user", "The kiln fires at cone six.")
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys:
        keys.write(b"y\ny\n")
        command = [HOLDFAST, "connect", "gemini"]
        shown = subprocess.check_output(command, stdin=terminal, env=machine.environment, timeout=60)
    os.close(terminal)
    assert b"Import them" in shown
    assert texts(machine.space) == ["The kiln fires at cone six."]
