"""Changes one value in JSON text, and leaves its comments and the layout of all else as they are."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int

_STRING_OR_COMMENT = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(//[^\n]*|/\*.*?\*/)', re.DOTALL)
_NEXT_TOKEN = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    start: int
    members: list[_Member]
    close: int

    def member(self, key: Key) -> _Member | None:
        # Of two like names, parsers take the last.
        return next((member for member in reversed(self.members) if member.key == key), None)


def without_comments(text: str) -> str:
    """With spaces in their place, so that every position and line number stays."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text
    )


def with_value(text: str, path: Sequence[Key], value: Any) -> str:
    """Replaces the value at `path`, or adds it at the end of its object or array."""
    plain = without_comments(text)
    container = _find(plain, path[:-1])
    step = _indent_step(plain)
    if member := container.member(path[-1]):
        indent = _indent_at(text, member.start) if "\n" in text[member.value_start : member.end] else None
        return text[: member.value_start] + _written(value, indent, step) + text[member.end :]

    name = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
    last = container.members[-1] if container.members else None
    # After any comment, which belongs to what stands before it.
    at = len(text[: container.close].rstrip())
    outer, closing = _indent_at(text, container.start), text[at : container.close]
    if last and "\n" not in text[container.start : container.members[0].start] + closing:
        addition = " " + name + _written(value, None, step)
    else:
        indent = _indent_at(text, last.start) if last else outer + step
        addition = f"\n{indent}{name}{_written(value, indent, step)}"
        closing = closing if last or "\n" in closing else f"\n{outer}"
    before = text[: last.end] + "," + text[last.end : at] if last else text[:at]
    return before + addition + closing + text[container.close :]


def without_value(text: str, path: Sequence[Key]) -> str:
    plain = without_comments(text)
    container = _find(plain, path[:-1])
    member = container.member(path[-1])
    if member is None:
        return text
    start = len(text[: member.start].rstrip())
    if plain[start - 1] != text[start - 1] and not re.match(r",?[ \t]*\n", text[member.end :]):
        start = member.start  # What follows must not move up into a comment.
    before, after = text[:start], text[member.end :]
    if member is not container.members[-1]:
        comma = plain.index(",", member.end)
        return before + text[member.end : comma] + text[comma + 1 :]
    if len(container.members) > 1:
        comma = plain.index(",", container.members[-2].end)
        return before[:comma] + before[comma + 1 :] + after
    is_empty = start == container.start + 1 and not text[member.end : container.close].strip()
    return before + (after.lstrip() if is_empty else after)


def _find(plain: str, path: Sequence[Key]) -> _Container:
    container = _container(plain, _next_token(plain, 0))
    for key in path:
        member = container.member(key)
        if member is None:
            raise KeyError(key)
        container = _container(plain, member.value_start)
    return container


def _container(plain: str, start: int) -> _Container:
    members: list[_Member] = []
    end = start + 1
    while plain[at := _next_token(plain, end)] not in "]}":
        key, value_start = len(members), at
        if plain[start] == "{":
            key, end = _DECODER.raw_decode(plain, at)
            value_start = _next_token(plain, end)
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, at, value_start, end))
    return _Container(start, members, at)


def _next_token(plain: str, position: int) -> int:
    found = _NEXT_TOKEN.search(plain, position)
    return found.start() if found else len(plain)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(plain: str) -> str:
    first = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    return first[1] if first else "  "


def _written(value: Any, indent: str | None, step: str) -> str:
    """On one line if `indent` is None."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", f"\n{indent}")
