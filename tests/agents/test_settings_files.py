"""Hooks and servers go into settings as people write them, and come out without a trace."""

import json

import pytest

from holdfast.agents.connections import Hooks, McpServer
from holdfast.agents.programs import GEMINI
from holdfast.agents.settings_files import JSON, JSON_WITH_COMMENTS, TOML, SettingsChange, SettingsError

THEIRS = {"hooks": {"AfterAgent": [{"hooks": [{"command": "say //done"}]}]}, "mcpServers": {"t": {"a": [1]}}}


@pytest.mark.parametrize(
    "written",
    [
        "{}",
        '{ "a": 1.50, "b": "\\u00e9 \\" /* no comment */" }\n',
        "\ufeff" + json.dumps(THEIRS, indent=3).replace("\n", "\r\n"),
        json.dumps(THEIRS, separators=(",", ":")),
        json.dumps(THEIRS, indent="\t"),
        '// Mine, all mine.\n{\n  "a": 1 // one, "two"\n  /* } */\n}\n',
        "{\n  // Nothing yet.\n}\n",
        '{"a": 1 // one\n}',
    ],
)
def test_json_keeps_its_layout_and_comments(tmp_path, written):
    path = tmp_path / "settings.json"
    path.write_bytes(written.encode())
    parts = Hooks(path, JSON_WITH_COMMENTS, GEMINI, {}), McpServer(path, JSON_WITH_COMMENTS)
    SettingsChange(path, JSON_WITH_COMMENTS, [part.add for part in parts]).apply()
    connected = JSON_WITH_COMMENTS.parse(path.read_text("utf-8-sig"))
    assert set(connected["hooks"]) == set(GEMINI.events)
    assert "mcp" in connected["mcpServers"]["holdfast"]["args"]
    SettingsChange(path, JSON_WITH_COMMENTS, [part.remove for part in parts]).apply()
    assert path.read_bytes() == written.encode()


def test_what_the_user_added_after_our_entry_stays_with_its_comment(tmp_path):
    path = tmp_path / "mcp.json"
    ours = '"holdfast": {"command": "holdfast", "args": ["mcp"]}'
    path.write_text(f'{{"mcpServers": {{\n  {ours},\n  // Work.\n  "t": {{}}\n}}}}')
    SettingsChange(path, JSON_WITH_COMMENTS, [McpServer(path, JSON_WITH_COMMENTS).remove]).apply()
    assert path.read_text() == '{"mcpServers": {\n  // Work.\n  "t": {}\n}}'


@pytest.mark.parametrize(
    "written",
    [
        "",
        'model = "x"',
        '# Mine.\r\nmodel = "x"\r\n',
        '[mcp_servers.t]\ncommand = "t"\n\n# Looks.\n[tui]\ntheme = "dark"\n',
        '[mcp_servers.t]\ncommand = "t"\n[tui]\na = 1\n[mcp_servers.u]\ncommand = "u"\n',
        'mcp_servers = {t = {command = "t"}}\n',
        'mcp_servers.t.command = "t"\nmodel = "x"\n',
    ],
)
def test_toml_keeps_its_lines_and_comments(tmp_path, monkeypatch, written):
    monkeypatch.setenv("HOLDFAST_URL", "https://memory.example")
    path = tmp_path / "config.toml"
    path.write_bytes(written.encode())
    server = McpServer(path, TOML, table="mcp_servers")
    SettingsChange(path, TOML, [server.add]).apply()
    entry = TOML.parse(path.read_text())["mcp_servers"]["holdfast"]
    assert entry["env"]["HOLDFAST_URL"] == "https://memory.example"
    SettingsChange(path, TOML, [server.remove]).apply()
    assert path.read_bytes() == written.encode()


@pytest.mark.parametrize(
    ("syntax", "written", "cause"),
    [
        (JSON, b'{\n// no comments here\n"a": 1}', "line 2"),
        (JSON_WITH_COMMENTS, b'{\n/* one\ntwo */\n"a" 1}', "line 4"),
        (JSON, "{}".encode("utf-16"), "not UTF-8"),
        (TOML, b'a = 1\nmodel = "x', "Unterminated string"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path, syntax, written, cause):
    path = tmp_path / "settings"
    path.write_bytes(written)
    with pytest.raises(SettingsError, match=cause):
        SettingsChange(path, syntax, [McpServer(path, syntax).add]).apply()
    assert path.read_bytes() == written
