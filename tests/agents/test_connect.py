import json
import subprocess

import pytest

from tests.agents.machine import context_in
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
    entry = json.loads(machine.run("connect", "cursor").stdout)["mcpServers"]["holdfast"]
    assert (entry["command"], entry["args"]) == (HOLDFAST, ["mcp", "--lane", "cursor"])
    assert not (machine.home / ".claude.json").exists()
