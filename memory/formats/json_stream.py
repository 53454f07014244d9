"""The objects of a JSON document or a JSON Lines file, one at a time, each with its line.

Streaming parsers give no line numbers and stop at the first error. Here the standard decoder reads one
item at a time, so that a damaged item costs only itself.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TextIO

from memory.formats.json_values import TOO_DEEP, json_line, not_json
from memory.formats.records import FormatError, Json, Unreadable
from memory.formats.text import bounded_lines
from memory.predicates.limits import ITEM_CHARACTERS

Entry = tuple[int, Json | Unreadable]
Entries = Iterable[Entry]

# Lines around JSON that was copied from a chat or annotated by hand.
ASIDES = ("```", "//", "#")

_LISTS = ("results", "records", "memories", "notes", "items", "data", "entities", "relations")
# An object with one of these is an item, whatever lists it has.
_ITEM_KEYS = frozenset({"type", "id", "role", "text", "content", "memory"})
_LINES_JUDGED = 10
_CHUNK = 1 << 18
_TOO_LARGE = f"an item of more than {ITEM_CHARACTERS >> 20} million characters"
_CONTENT = re.compile(r"[^\s,\ufeff]")
_STRUCTURE = re.compile(r'\\.?|["\[\]{}]', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)


def layout_of(head: str, text: TextIO) -> Callable[[TextIO], Iterator[Entry]]:
    """The reader for a file with this start. Both read sound JSON alike, but each recovers from other damage."""
    lines = [line for line in head.split("\n") if line.strip()][:_LINES_JUDGED]
    if not lines or lines[0].strip() == "{" or lines[0].lstrip().startswith("["):
        return from_document
    if len(lines) > 1:
        return from_document if _first_value_spans_lines(head) else from_lines
    filled = (line for line in bounded_lines(text) if line.strip() and not line.startswith(ASIDES))
    # The first line can be longer than the head. If it is the only one, it is a compact document of any size.
    return from_lines if len(list(islice(filled, 2))) > 1 else from_document


def _first_value_spans_lines(head: str) -> bool:
    # Strictly, since a line that was cut inside a string would swallow the next one.
    try:
        end = json.JSONDecoder().raw_decode(head)[1]
    except json.JSONDecodeError as error:
        return error.lineno > 3
    except (RecursionError, ValueError):
        return False
    return "\n" in head[:end]


def from_lines(text: TextIO) -> Iterator[Entry]:
    for number, line in enumerate(bounded_lines(text), start=1):
        # Files joined with `cat` have a byte order mark in the middle, and a crash can leave zeros.
        content = line.lstrip("\ufeff\0")
        if len(line) >= ITEM_CHARACTERS:
            yield number, Unreadable(_TOO_LARGE, number)
        elif content.strip() and not content.startswith(ASIDES):
            # The items of a JSON list, pasted without its brackets, keep their commas.
            entry = json_line(content.rstrip()[:-1] if content.rstrip().endswith("},") else content, number)
            if isinstance(entry, dict) and (lists := _wrapped_lists(entry)):
                yield from (_entry(item, number) for items in lists for item in items)
            else:
                yield number, entry


def from_document(text: TextIO) -> Iterator[Entry]:
    """The items of a top-level list, of a wrapper such as {"results": [...]}, or the object itself."""
    cursor = _Cursor(text)
    while opening := cursor.peek():
        if opening == "[":
            yield from (_entry(value, line) for line, value in _list_values(cursor))
        elif opening == "{":
            yield from _object_items(cursor)
        elif opening in "`/#":
            line = cursor.line
            while cursor.peek() and cursor.line == line:
                cursor.step()
        else:
            raise FormatError(f"not JSON: unexpected {opening!r}", cursor.line)


def _wrapped_lists(entry: Json) -> list[list[object]]:
    is_wrapper = _ITEM_KEYS.isdisjoint(entry)
    return [entry[key] for key in _LISTS if is_wrapper and isinstance(entry.get(key), list)]


def _entry(value: object, line: int) -> Entry:
    if isinstance(value, dict | Unreadable):
        return line, value
    if isinstance(value, str):
        return line, {"text": value}
    if isinstance(value, list):
        return line, {"messages": value}
    return line, Unreadable("not a JSON object", line)


def _list_values(cursor: "_Cursor") -> Iterator[tuple[int, object]]:
    cursor.step()
    while (upcoming := cursor.peek()) != "]":
        if not upcoming:
            raise FormatError("the file ends before its list does", cursor.line)
        line = cursor.line
        yield line, cursor.value()
    cursor.step()


def _object_items(cursor: "_Cursor") -> Iterator[Entry]:
    """Any key can show that the object is an item, so its lists are held back until it ends or outgrows one."""
    line, start = cursor.line, cursor.consumed
    fields: Json = {}
    lists: dict[str, list[tuple[int, object]]] = {}

    def held() -> Iterator[Entry]:
        for key in _LISTS:
            yield from (_entry(value, number) for number, value in lists.get(key, ()))
            lists.get(key, []).clear()

    try:
        for key in _keys(cursor):
            if key in _LISTS and cursor.peek() == "[":
                lists[key] = []
                for numbered in _list_values(cursor):
                    lists[key].append(numbered)
                    yield from held() if cursor.consumed - start >= ITEM_CHARACTERS else ()
            else:
                fields[key] = value = cursor.value()
                if isinstance(value, Unreadable):
                    raise FormatError(value.cause, value.line)
    except Exception:  # What came before an error in the file is kept.
        yield from held()
        raise
    if lists and (_ITEM_KEYS.isdisjoint(fields) or cursor.consumed - start >= ITEM_CHARACTERS):
        yield from held()
    else:
        yield line, fields | {key: [value for _, value in values] for key, values in lists.items()}


def _keys(cursor: "_Cursor") -> Iterator[str]:
    """An object's keys. After each, the cursor stands at its value, which the caller must read."""
    cursor.step()
    while cursor.peek() != "}":
        key = cursor.value()
        if not isinstance(key, str) or cursor.peek() != ":":
            raise FormatError("not JSON: a quoted name and a colon were expected", cursor.line)
        cursor.step()
        cursor.peek()
        yield key
    cursor.step()


class _Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self.line = 1
        self.consumed = 0

    def peek(self) -> str:
        """The next character that is no space or comma, or "" at the end."""
        while not (found := _CONTENT.search(self._buffer, self._at)):
            self._move(len(self._buffer))
            if not self._fill():
                return ""
        self._move(found.start())
        return found.group()

    def step(self) -> None:
        self._move(self._at + 1)

    def value(self) -> object:
        """The next value, or an Unreadable once it has been stepped over."""
        self.peek()  # The decoder does not step over the space after a colon.
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                line = self.line + self._buffer.count("\n", self._at, error.pos)
                if not (error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16):
                    return self._skip(not_json(error), line)
                if len(self._buffer) - self._at >= ITEM_CHARACTERS:
                    return self._skip(_TOO_LARGE, self.line)
                if not self._fill():
                    raise FormatError("the file ends in the middle of an item", line) from None
            except (RecursionError, ValueError):
                return self._skip(TOO_DEEP, self.line)
            else:
                # A number at the buffer's end may go on in the next piece.
                if end < len(self._buffer) - 4 or not self._fill():
                    self._move(end)
                    return value

    def _skip(self, cause: str, line: int) -> Unreadable:
        if self._buffer[self._at] not in '{["':
            raise FormatError(cause, line)
        depth, quoted = 0, False
        while True:
            scanned = len(self._buffer)
            for token in _STRUCTURE.finditer(self._buffer, self._at):
                mark = token.group()
                if mark == "\\":  # What it escapes is in the next piece.
                    scanned = token.start()
                elif mark == '"':
                    quoted = not quoted
                elif not quoted:
                    depth += (mark in "[{") - (mark in "]}")
                if depth == 0 and not quoted:
                    self._move(token.end())
                    return Unreadable(cause, line)
            self._move(scanned)
            if not self._fill():
                raise FormatError(f"{cause}, and nothing after it could be read", line)

    def _move(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._at, position)
        self.consumed += position - self._at
        self._at = position

    def _fill(self) -> bool:
        # Doubling keeps the retries on a large item linear.
        piece = self._text.read(max(_CHUNK, len(self._buffer) - self._at))
        if piece:
            self._buffer, self._at = self._buffer[self._at :] + piece, 0
        return bool(piece)
