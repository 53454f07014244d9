"""Adds Holdfast to Claude Code's settings, or takes it out, and leaves all else as it was."""

import copy
import difflib
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from holdfast.agents.hooks import EVENTS
from holdfast_client.location import home
from memory.files import replacing

Json = dict[str, Any]

SERVER_NAME = "holdfast"
# Only a backstop behind the hook's own limit. It also lifts the 1.5 s that SessionEnd gets by default.
HOOK_TIMEOUT_SECONDS = 30
LOCATION_VARIABLES = ("HOLDFAST_HOME", "HOLDFAST_URL", "HOLDFAST_PERSON_SPACE")
OUR_COMMAND = re.compile(r"(HOLDFAST_\w+=\S* )*(\S*/)?(holdfast(\.exe)?|python\S* -P -m holdfast) hook")


class SettingsError(Exception):
    """A settings file cannot be changed safely."""


@dataclass(frozen=True)
class SettingsChange:
    path: Path
    edit: Callable[[Json], None]

    def diff(self) -> list[str]:
        """The changed lines, without their neighbours, which can hold other tools' secrets."""
        _, before, after = self._versions()
        old, new = _lines(before), _lines(after)
        # A comma that a neighbour gains or loses is no change to that neighbour.
        bare_old, bare_new = ([line.removesuffix(",") for line in lines] for lines in (old, new))
        matcher = difflib.SequenceMatcher(None, bare_old, bare_new, autojunk=False)
        changed = []
        for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if action != "equal":
                changed += [f"-{line}" for line in old[old_start:old_end]]
                changed += [f"+{line}" for line in new[new_start:new_end]]
        return changed if before != after else []

    def apply(self) -> None:
        # Read again: Claude Code may have written the file while the user read the diff.
        text, before, after = self._versions()
        if before != after:
            _replace(self.path.resolve(), _render(after, like=text))

    def _versions(self) -> tuple[str, Json, Json]:
        try:
            text = self.path.read_bytes().decode("utf-8-sig") if self.path.exists() else ""
            before = json.loads(text) if text.strip() else {}
            if not isinstance(before, dict):
                raise SettingsError("it does not hold a JSON object")
            after = copy.deepcopy(before)
            self.edit(after)
        except (OSError, ValueError, SettingsError) as error:
            raise SettingsError(f"Cannot change {self.path}: {error}.") from error
        return text, before, after


def changes(undo: bool) -> list[SettingsChange]:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(chosen).expanduser() if chosen else Path.home() / ".claude"
    # Claude Code does not read MCP servers from settings.json.
    servers_file = (folder if chosen else Path.home()) / ".claude.json"
    return [
        SettingsChange(folder / "settings.json", _remove_hooks if undo else _add_hooks),
        SettingsChange(servers_file, _remove_server if undo else _add_server),
    ]


def mcp_entry(options: list[str]) -> Json:
    command, *arguments = _program()
    entry: Json = {"type": "stdio", "command": command, "args": [*arguments, "mcp", *options]}
    if environment := _environment():
        entry["env"] = environment
    return entry


def hook_command() -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in _environment().items()]
    return " ".join([*assignments, shlex.join([*_program(), "hook"])])


def _program() -> list[str]:
    """This installation by its full path, since the agent's PATH need not lead to it."""
    invoked = Path(sys.argv[0])
    if invoked.stem == "holdfast" and invoked.is_file():
        return [str(invoked.absolute())]
    return [sys.executable, "-P", "-m", "holdfast"]


def _environment() -> dict[str, str]:
    """Where the server is. The token is never written into another program's settings."""
    environment = {}
    if os.environ.get("HOLDFAST_HOME"):
        environment["HOLDFAST_HOME"] = str(home().absolute())
    if url := os.environ.get("HOLDFAST_URL"):
        environment["HOLDFAST_URL"] = url
    if (person := os.environ.get("HOLDFAST_PERSON_SPACE")) is not None:
        environment["HOLDFAST_PERSON_SPACE"] = person
    return environment


def _add_hooks(settings: Json) -> None:
    hooks = _part(settings, "hooks", dict)
    for event in EVENTS:
        groups = _part(hooks, event, list)
        ours = [hook for group in groups for hook in _hooks_in(group) if _is_ours(hook)]
        for hook in ours:
            hook["command"] = hook_command()
        if not ours:
            hook = {"type": "command", "command": hook_command(), "timeout": HOOK_TIMEOUT_SECONDS}
            groups.append({"hooks": [hook]})


def _remove_hooks(settings: Json) -> None:
    hooks = settings.get("hooks")
    if not isinstance(hooks, dict):
        return
    for event, groups in list(hooks.items()):
        for group in list(groups) if isinstance(groups, list) else []:
            if not any(map(_is_ours, _hooks_in(group))):
                continue
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del hooks[event]
            if not hooks:
                del settings["hooks"]


def _add_server(settings: Json) -> None:
    servers = _part(settings, "mcpServers", dict)
    known = servers.get(SERVER_NAME, {})
    if known and not _is_our_server(known):
        raise SettingsError(f"it has another MCP server named {SERVER_NAME}. Rename or remove that one")
    # What the user added to our entry, such as a token or --space, stays. The hooks give the opening block.
    entry = mcp_entry(known["args"][known["args"].index("mcp") + 1 :] if known else ["--no-opening"])
    theirs = {
        name: value for name, value in (known.get("env") or {}).items() if name not in LOCATION_VARIABLES
    }
    environment = theirs | entry.pop("env", {})
    servers[SERVER_NAME] = {name: value for name, value in known.items() if name != "env"} | entry
    if environment:
        servers[SERVER_NAME]["env"] = environment


def _remove_server(settings: Json) -> None:
    servers = settings.get("mcpServers")
    if isinstance(servers, dict) and _is_our_server(servers.get(SERVER_NAME)):
        del servers[SERVER_NAME]
        if not servers:
            del settings["mcpServers"]


def _is_our_server(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return "mcp" in arguments and (
        Path(str(entry.get("command"))).stem == "holdfast" or "holdfast" in arguments
    )


def _hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    command = hook.get("command") if isinstance(hook, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    return OUR_COMMAND.fullmatch(" ".join(re.sub(r"\s", "_", word) for word in words)) is not None


def _part(parent: Json, name: str, kind: type) -> Any:
    if not isinstance(part := parent.setdefault(name, kind()), kind):
        raise SettingsError(f'its "{name}" is not a JSON {"object" if kind is dict else "array"}')
    return part


def _lines(settings: Json) -> list[str]:
    relevant = {name: settings[name] for name in ("hooks", "mcpServers") if name in settings}
    return json.dumps(relevant, indent=2).splitlines()[1:-1]


def _render(settings: Json, like: str) -> bytes:
    indent = re.search(r'^([ \t]+)"', like, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    if not like or like.endswith("\n"):
        text += "\n"
    if "\r\n" in like:
        text = text.replace("\n", "\r\n")
    # Claude Code's history can hold half of a surrogate pair, which only an escape can write.
    return text.encode("utf-8", "backslashreplace")


def _replace(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
            if path.exists():
                shutil.copymode(path, file.name)
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}.") from error
