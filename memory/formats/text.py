"""Turns the bytes of a user's file into text, and prepares that text for the readers."""

import codecs
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TextIO

from memory.formats.records import FormatError
from memory.predicates.limits import ITEM_CHARACTERS, PRIVATE_SPAN_CHARACTERS
from memory.predicates.redaction import depth_after

# Set when a byte is read as Windows-1252. A codec's error handler has no other way to tell its caller.
used_windows_1252 = ContextVar("used_windows_1252", default=False)

_ERRORS = "holdfast-windows-1252"
# Western languages have few accented letters in a row. Cyrillic, Greek and CJK code pages have little else.
_NOT_WESTERN = re.compile("[\udcc0-\udcff][\udc80-\udcff]{4}|(?:[\udc81-\udc83][\udc80-\udcff]){3}")

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_INVISIBLE = {0x00: None, 0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}


def open_text(raw: io.RawIOBase | io.BytesIO, encoding: str = "") -> TextIO:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ending. Reading another raises FormatError."""
    buffered = io.BufferedReader(raw)
    return io.TextIOWrapper(buffered, encoding or json.detect_encoding(buffered.peek(4)[:4]), _ERRORS)


def decode(content: bytes, encoding: str = "") -> str:
    return open_text(io.BytesIO(content), encoding).read()


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    # Not a detector: those misread short files, and judge a long or appended-to file by its start.
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8":
        return "\ufffd", error.end
    if _NOT_WESTERN.match(error.object[error.start : error.start + 9].decode("utf-8", "surrogateescape")):
        raise FormatError("the text is not UTF-8, UTF-16 or Windows-1252: save the file as UTF-8")
    used_windows_1252.set(True)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_ERRORS, _as_windows_1252)


def bounded_lines(stream: TextIO) -> Iterator[str]:
    """Lines with their ends. One of ITEM_CHARACTERS or more is cut there, and so has no end."""
    while line := stream.readline(ITEM_CHARACTERS):
        rest = line
        while len(rest) == ITEM_CHARACTERS and not rest.endswith("\n"):
            rest = stream.readline(ITEM_CHARACTERS)
        yield line


def tidy(text: str) -> str:
    """Without the differences that nobody can see, so that two savings of one note are one note."""
    return unicodedata.normalize("NFC", _COLOUR_CODE.sub("", text).translate(_INVISIBLE))


def kept_whole(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Joins the lines of a private span or a key: as notes of their own, its middle would escape redaction."""
    held: list[str] = []
    first = depth = size = 0
    for number, line in lines:
        first, size = (first, size + len(line) + 1) if held else (number, len(line))
        held.append(line)
        if not (depth := depth_after(line, depth)):
            yield first, "\n".join(held)
            held = []
        elif size > PRIVATE_SPAN_CHARACTERS:
            break
    if held:
        raise FormatError(
            "a <private> span or a key opens here and never closes: the rest was left out", first
        )
