"""A drop box that was claimed by renaming it. A writer that had it open may still be appending to it.

Lines that were taken are overwritten with blanks, which moves nothing and disturbs no appender. The file
itself goes only when nobody can still write to it.
"""

import codecs
import errno
import fcntl
import os
import signal
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from memory.formats.records import FormatError
from memory.formats.text import decode
from memory.predicates import redaction

# A writer can have found the file by its old name and not yet hold it open.
SETTLE_SECONDS = 5.0
# Where the system cannot say who has a file open: how long a last line may lack its end, and the file idle.
UNFINISHED_SECONDS = 2.0
IDLE_SECONDS = 24 * 3600.0

# Lines are located and blanked by byte offset, so the width and order of a code unit must be known.
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class ClaimedLine(NamedTuple):
    text: str
    # A line is named by where it ends, which stays true if a kill leaves it half blanked.
    end: int
    readable: bool = True  # if not, `text` holds its bytes as surrogate escapes


def claim(drop_box: Path, folder: Path) -> None:
    """Move a drop box that holds anything into `folder`, and leave an empty one in its place."""
    if drop_box.is_file() and not drop_box.is_symlink() and drop_box.stat().st_size:
        drop_box.rename(folder / f"{time.time_ns():020}-{uuid.uuid4().hex[:12]}.claim")
    if not os.path.lexists(drop_box):
        drop_box.open("a").close()


def has_writer(path: Path) -> bool | None:
    """Whether any process has the file open for writing, or None if the system does not say."""
    if not hasattr(fcntl, "F_SETLEASE"):
        return None
    with path.open("rb") as file:
        try:
            # Linux grants a read lease only while no one can write. Whoever opens the file meanwhile
            # sends us a signal, and the default one would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return True if error.errno == errno.EAGAIN else None
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    return False


class Claim:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Asked before reading: what a writer adds before it closes the file is then certain to be read.
        self._has_writer = has_writer(path)
        status = path.stat()
        self.written_at = datetime.fromtimestamp(status.st_mtime, UTC)
        self._idle = time.time() - status.st_mtime
        self._age = time.time() - int(path.name.partition("-")[0]) / 1e9
        self._content = path.read_bytes()
        self._encoding = _UTF16.get(self._content[:2], "utf-8")
        self._start = 0 if self._encoding == "utf-8" else 2

    def lines(self) -> list[ClaimedLine]:
        """The lines that are complete and not yet blanked."""
        found, end = [], self._start
        for raw in self._raw_lines():
            end += len(raw)
            if (line := self._line(raw, end)).text:
                found.append(line)
        finished = self._has_writer is False or (self._has_writer is None and self._idle > UNFINISHED_SECONDS)
        complete = finished or self._content.endswith("\n".encode(self._encoding))
        if found and found[-1].end == len(self._content) and not complete:
            found.pop()
        return _with_spans_joined(found)

    def blank(self, end: int) -> None:
        """Clear what was taken: everything before `end`."""
        space = " ".encode(self._encoding)
        with self.path.open("r+b") as file:
            file.seek(self._start)
            file.write(space * ((end - self._start) // len(space)))
        self._start = end

    def discard_if_spent(self) -> None:
        unused = self._has_writer is False and self._age > SETTLE_SECONDS
        abandoned = self._has_writer is None and min(self._idle, self._age) > IDLE_SECONDS
        if (unused or abandoned) and not self._line(self.path.read_bytes()[self._start :], 0).text:
            self.path.unlink()

    def _raw_lines(self) -> list[bytes]:
        if self._encoding == "utf-8":
            return self._content.splitlines(keepends=True)
        text = self._content[2 : len(self._content) // 2 * 2].decode(self._encoding, "surrogatepass")
        return [line.encode(self._encoding, "surrogatepass") for line in text.splitlines(keepends=True)]

    def _line(self, raw: bytes, end: int) -> ClaimedLine:
        try:
            return ClaimedLine(decode(raw, self._encoding).removeprefix("\ufeff").strip(), end)
        except FormatError:
            return ClaimedLine(raw.decode(errors="surrogateescape").strip(), end, readable=False)


def _with_spans_joined(lines: list[ClaimedLine]) -> list[ClaimedLine]:
    """A private span over several lines is one entry. One that never closes costs only its own line."""
    joined: list[ClaimedLine] = []
    opened: list[int] = []
    for line in lines:
        depth = redaction.depth_after(line.text, len(opened))
        opened += [len(joined)] * (depth - len(opened))
        joined.append(line)
        if depth < len(opened):
            first = opened[depth]
            del opened[depth:]
            texts, _, readable = zip(*joined[first:], strict=True)
            joined[first:] = [ClaimedLine("\n".join(texts), line.end, all(readable))]
    return joined
