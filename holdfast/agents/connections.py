"""What `holdfast connect` puts into each program's settings, and where that program keeps its history."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from holdfast.agents.installation import (
    LOCATION_VARIABLES,
    hook_command,
    is_our_hook,
    is_our_server,
    location,
    program,
)
from holdfast.agents.programs import CLAUDE_CODE, CODEX, GEMINI, Agent
from holdfast.agents.settings_files import (
    JSON,
    JSON_WITH_COMMENTS,
    TOML,
    Json,
    SettingsChange,
    SettingsError,
    Syntax,
)

SERVER_NAME = "holdfast"
# Only a backstop behind the hook's own limit. It also lifts the 1.5 s that Claude Code gives SessionEnd.
HOOK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Hooks:
    path: Path
    syntax: Syntax
    agent: Agent
    fields: Json
    fields_by_event: dict[str, Json] = field(default_factory=dict)

    def add(self, settings: Json) -> None:
        hooks, command = _part(settings, "hooks", dict), hook_command(self.agent)
        for event in self.agent.events:
            groups = _part(hooks, event, list)
            ours = [hook for group in groups for hook in _hooks_in(group) if is_our_hook(hook)]
            for hook in ours:
                hook["command"] = command
            if not ours:
                fields = self.fields_by_event.get(event, self.fields)
                groups.append({"hooks": [{"type": "command", "command": command, **fields}]})

    def remove(self, settings: Json) -> None:
        hooks = settings.get("hooks")
        if not isinstance(hooks, dict):
            return
        for event, groups in list(hooks.items()):
            for group in list(groups) if isinstance(groups, list) else []:
                if not any(map(is_our_hook, _hooks_in(group))):
                    continue
                group["hooks"] = [hook for hook in group["hooks"] if not is_our_hook(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]


@dataclass(frozen=True)
class McpServer:
    path: Path
    syntax: Syntax
    fields: Json = field(default_factory=dict)
    table: str = "mcpServers"
    table_is_required: bool = False
    first_options: tuple[str, ...] = ("--no-opening",)  # The hooks give the opening block.
    options: dict[str, str] = field(default_factory=dict)
    """Added also to an entry that is there, unless it has its own value."""
    space: str | None = None

    def add(self, settings: Json) -> None:
        servers = _part(settings, self.table, dict)
        known = servers.get(SERVER_NAME) or {}
        if known and not is_our_server(known):
            raise SettingsError(f"it has another MCP server named {SERVER_NAME}. Rename or remove that one")
        # What the user added to our entry, such as a token or --space, stays.
        entry = self.fields | known | mcp_entry(self._options_for(known))
        theirs = _part(known, "env", dict) if known.get("env") else {}
        kept = {name: value for name, value in theirs.items() if name not in LOCATION_VARIABLES}
        entry["env"] = kept | location()
        if not entry["env"]:
            del entry["env"]
        servers[SERVER_NAME] = entry

    def remove(self, settings: Json) -> None:
        servers = settings.get(self.table)
        if isinstance(servers, dict) and is_our_server(servers.get(SERVER_NAME)):
            del servers[SERVER_NAME]
            if not servers and not self.table_is_required:
                del settings[self.table]

    def _options_for(self, known: Json) -> list[str]:
        options = known["args"][known["args"].index("mcp") + 1 :] if known else list(self.first_options)
        for name, value in self.options.items():
            if not any(str(option).partition("=")[0] == name for option in options):
                options += [name, value]
        if self.space is not None:
            at = options.index("--space") if "--space" in options else len(options)
            options[at : at + 2] = ["--space", self.space]
        return options


@dataclass(frozen=True)
class Connection:
    title: str
    server: McpServer
    hooks: Hooks | None = None
    history: list[Path] = field(default_factory=list)
    next_step: str = "restart it"

    def changes(self, undo: bool) -> list[SettingsChange]:
        """One for each file."""
        changes: dict[Path, SettingsChange] = {}
        for part in (self.hooks, self.server):
            if part is not None:
                change = changes.setdefault(part.path, SettingsChange(part.path, part.syntax, []))
                change.edits.append(part.remove if undo else part.add)
        return list(changes.values())


def mcp_entry(options: list[str]) -> Json:
    command, *arguments = program()
    entry: Json = {"command": command, "args": [*arguments, "mcp", *options]}
    return entry | {"env": location()} if location() else entry


def _claude_code() -> Connection:
    folder = _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    # Claude Code does not read MCP servers from settings.json.
    servers = _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    return Connection(
        "Claude Code",
        McpServer(servers, JSON, {"type": "stdio"}),
        Hooks(folder / "settings.json", JSON, CLAUDE_CODE, {"timeout": HOOK_TIMEOUT_SECONDS}),
        history=[folder / "projects"],
    )


def _codex() -> Connection:
    folder = _folder("CODEX_HOME", Path.home() / ".codex")
    # Codex hands an MCP server only the variables that are named, and warns of a longer wait at the end.
    passed_on = {"env_vars": ["HOLDFAST_TOKEN", "HOLDFAST_SPACE"]}
    at_the_end = {"SessionEnd": {"timeout": 3}}
    return Connection(
        "Codex",
        McpServer(folder / "config.toml", TOML, passed_on, table="mcp_servers"),
        Hooks(folder / "hooks.json", JSON, CODEX, {"timeout": HOOK_TIMEOUT_SECONDS}, at_the_end),
        history=[folder / "sessions", folder / "archived_sessions"],
        next_step="restart it and trust the hooks, when it asks or in /hooks. Until then they do not run",
    )


def _gemini() -> Connection:
    folder = _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini"
    settings = folder / "settings.json"
    return Connection(
        "Gemini CLI",
        McpServer(settings, JSON_WITH_COMMENTS),
        Hooks(
            settings,
            JSON_WITH_COMMENTS,
            GEMINI,
            {"name": SERVER_NAME, "timeout": HOOK_TIMEOUT_SECONDS * 1000},
        ),
        history=sorted(folder.glob("tmp/*/chats")),
        next_step="restart it in a folder that it trusts",
    )


def _cursor() -> Connection:
    # Cursor may start the server in the home folder. It puts the open project in the variable's place.
    server = McpServer(
        Path.home() / ".cursor" / "mcp.json",
        JSON_WITH_COMMENTS,
        {"type": "stdio"},
        table_is_required=True,
        first_options=(),
        options={"--lane": "cursor", "--folder": "${workspaceFolder}"},
    )
    return Connection("Cursor", server)


CONNECTIONS: dict[str, Callable[[], Connection]] = {
    CLAUDE_CODE.name: _claude_code,
    CODEX.name: _codex,
    GEMINI.name: _gemini,
    "cursor": _cursor,
}


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _part(parent: Json, name: str, kind: type) -> Any:
    if not isinstance(part := parent.setdefault(name, kind()), kind):
        raise SettingsError(
            f'its "{name}" is not {"a set of names and values" if kind is dict else "a list"}'
        )
    return part
