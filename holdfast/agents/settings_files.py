"""Changes another program's JSON or TOML settings, and leaves the rest of the file as it was written."""

import copy
import difflib
import json
import shutil
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from holdfast.agents import json_text
from holdfast.agents.json_text import Key
from memory.files import replacing

Json = dict[str, Any]

_REMOVED = object()
_BYTE_ORDER_MARK = "\ufeff"


class SettingsError(Exception):
    """A settings file cannot be changed safely."""


class Syntax(NamedTuple):
    blank: str
    parse: Callable[[str], Any]
    show: Callable[[Json], list[str]]
    change: Callable[[str, tuple[Key, ...], Any], str]


@dataclass(frozen=True)
class SettingsChange:
    path: Path
    syntax: Syntax
    edits: list[Callable[[Json], None]]

    def diff(self) -> list[str]:
        """The changed lines, without their neighbours, which can hold other tools' secrets."""
        before, after, _ = self._versions()
        changed_parts = [name for name in before | after if before.get(name) != after.get(name)]
        old, new = (
            self.syntax.show({name: version[name] for name in changed_parts if name in version})
            for version in (before, after)
        )
        # A comma that a neighbour gains or loses is no change to that neighbour.
        bare_old, bare_new = ([line.removesuffix(",") for line in lines] for lines in (old, new))
        matcher = difflib.SequenceMatcher(None, bare_old, bare_new, autojunk=False)
        changed = []
        for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if action != "equal":
                changed += [f"-{line}" for line in old[old_start:old_end]]
                changed += [f"+{line}" for line in new[new_start:new_end]]
        return changed

    def apply(self) -> None:
        # Read again: the agent may have written the file while the user read the diff.
        before, after, text = self._versions()
        if before != after:
            # Claude Code's history can hold half of a surrogate pair, which only an escape can write.
            _replace(self.path.resolve(), text.encode("utf-8", "backslashreplace"))

    def _versions(self) -> tuple[Json, Json, str]:
        """The settings as they are and as they will be, and the new text."""
        try:
            written = self.path.read_bytes().decode("utf-8") if self.path.exists() else ""
            text = written.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n")
            text = text if text.strip() else self.syntax.blank
            before = self.syntax.parse(text)
            if not isinstance(before, dict):
                raise SettingsError("it does not hold a JSON object")
            after = copy.deepcopy(before)
            for edit in self.edits:
                edit(after)
            for path, value in _differences(before, after):
                text = self.syntax.change(text, path, value)
            if before != after and self.syntax.parse(text) != after:
                raise SettingsError("it is laid out in a way that cannot be edited safely. Use --print")
        except UnicodeDecodeError as error:
            raise SettingsError(f"Cannot change {self.path}: it is not UTF-8 text.") from error
        except (OSError, ValueError, RecursionError, SettingsError) as error:
            raise SettingsError(f"Cannot change {self.path}: {str(error).rstrip('.')}.") from error
        if "\r\n" in written:
            text = text.replace("\n", "\r\n")
        return before, after, _BYTE_ORDER_MARK * written.startswith(_BYTE_ORDER_MARK) + text


def _differences(old: Any, new: Any, path: tuple[Key, ...] = ()) -> Iterator[tuple[tuple[Key, ...], Any]]:
    """The smallest values to set or remove, in an order in which each path is still valid."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in new.items():
            yield from _differences(old.get(name, _REMOVED), value, (*path, name))
        yield from (((*path, name), _REMOVED) for name in old if name not in new)
    elif isinstance(old, list) and isinstance(new, list) and len(old) <= len(new):
        for place, value in enumerate(new):
            yield from _differences(old[place] if place < len(old) else _REMOVED, value, (*path, place))
    elif isinstance(old, list) and isinstance(new, list) and [item for item in old if item in new] == new:
        yield from (
            ((*path, place), _REMOVED) for place in reversed(range(len(old))) if old[place] not in new
        )
    else:
        yield path, new


def _change_json(text: str, path: tuple[Key, ...], value: Any) -> str:
    return (
        json_text.without_value(text, path) if value is _REMOVED else json_text.with_value(text, path, value)
    )


def _change_toml(text: str, path: tuple[Key, ...], value: Any) -> str:
    document = tomlkit.parse(text)
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    if isinstance(value, dict) and path[-1] not in parent:
        with suppress(tomllib.TOMLDecodeError):  # An inline table cannot be continued elsewhere.
            return _with_table_at_the_end(text, path, value)
        table, value = value, tomlkit.inline_table()
        value.update(table)
    if value is _REMOVED:
        del parent[path[-1]]
    elif isinstance(parent, list) and path[-1] == len(parent):
        parent.append(value)
    else:
        parent[path[-1]] = value
    changed = tomlkit.dumps(document)
    # The blank line that set the last table apart goes with it.
    return changed.rstrip("\n") + text[len(text.rstrip("\n")) :] if value is _REMOVED and changed else changed


def _with_table_at_the_end(text: str, path: tuple[Key, ...], table: Json) -> str:
    """tomlkit would put it among its siblings, between the next table and that table's comment."""
    for name in reversed(path):
        table = {str(name): table}
    body = text.rstrip("\n")
    added = tomlkit.dumps(table)
    changed = f"{body}\n\n{added.rstrip()}{text[len(body) :]}" if body else added
    tomllib.loads(changed)
    return changed


def _json_lines(settings: Json) -> list[str]:
    return json.dumps(settings, indent=2).splitlines()[1:-1]


def _replace(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
            if path.exists():
                shutil.copymode(path, file.name)
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}.") from error


JSON = Syntax("{}\n", json.loads, _json_lines, _change_json)
JSON_WITH_COMMENTS = JSON._replace(parse=lambda text: json.loads(json_text.without_comments(text)))
TOML = Syntax("", tomllib.loads, lambda settings: tomlkit.dumps(settings).splitlines(), _change_toml)
