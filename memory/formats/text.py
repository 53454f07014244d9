"""A file's bytes as text, a piece at a time."""

import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from memory.formats.records import FormatError
from memory.predicates.limits import ITEM_CHARACTERS
from memory.predicates.redaction import depth_after

_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# Western languages have few accented letters in a row. Cyrillic, Greek and CJK code pages have little else.
_OTHER_CODE_PAGE = re.compile("[\udcc0-\udcff][\udc80-\udcff]{4}|(?:[\udc81-\udc83][\udc80-\udcff]){3}")

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_INVISIBLE = {0x00: None, 0xFEFF: None, 0x200B: None, 0xA0: " ", 0x202F: " "}

_LONGEST_SPAN = 1 << 20


class Text:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ending."""

    def __init__(self, raw: IO[bytes], on_read: Callable[[int], None]) -> None:
        buffered = io.BufferedReader(raw)  # type: ignore[type-var]
        encoding = json.detect_encoding(buffered.peek(4)[:4])
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        self._stream = io.TextIOWrapper(buffered, encoding, errors)
        self._on_read = on_read
        self._characters = 0
        self.was_windows_1252 = False

    def read(self, size: int) -> str:
        return self._checked(self._stream.read(size))

    def lines(self) -> Iterator[str]:
        """Lines with their ends. One of ITEM_CHARACTERS or more is cut there, and so has no end."""
        while line := self._stream.readline(ITEM_CHARACTERS):
            rest = line
            while len(rest) == ITEM_CHARACTERS and not rest.endswith("\n"):
                rest = self._stream.readline(ITEM_CHARACTERS)
            yield self._checked(line)

    def _checked(self, piece: str) -> str:
        self._characters += len(piece)
        self._on_read(self._characters)
        if piece.isascii() or not _NOT_UTF8.search(piece):
            return piece
        if _OTHER_CODE_PAGE.search(piece):
            raise FormatError("the text is not UTF-8, UTF-16 or Windows-1252: save the file as UTF-8")
        self.was_windows_1252 = True
        return mended(piece)


def mended(text: str) -> str:
    """Read as Windows-1252 the bytes that `surrogateescape` marked as not being UTF-8."""
    return text.translate(_WINDOWS_1252)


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
        elif size > _LONGEST_SPAN:
            break
    if held:
        raise FormatError(
            "a <private> span or a key opens here and never closes: the rest was left out", first
        )
