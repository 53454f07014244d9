"""Finds the files under a path, also inside archives, and opens them within limits."""

import gzip
import io
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO, Any, TextIO, cast

import zstandard

from memory.formats import aider
from memory.formats.markdown import DROP_BOX, MIRROR_STATE
from memory.formats.records import FormatError, RefusedFile, Skipped, Unreadable
from memory.formats.text import open_text
from memory.predicates.limits import ARCHIVE_BYTES, ARCHIVE_DEPTH, ARCHIVE_MEMBERS, EXPANSION, UNPACKED_BYTES

# What a file that is missing, locked, cut short or wrongly packed can raise.
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstandard.ZstdError)

_PROSE = {".md", ".markdown", ".txt", ".csv", ".tsv"}
_SUFFIXES = _PROSE | {".json", ".jsonl", ".ndjson", ".zip", ".zst", ".gz"}
_UNWANTED_FOLDERS = {"node_modules", "__MACOSX", "tool-results", "dreaming", "shell-snapshots"}
# The parts of each tool's home that hold history. The rest is settings, plugins, to-do lists and caches.
_TOOL_FOLDERS = {
    ".claude": ("projects", "memory", "agent-memory"),
    ".codex": ("sessions", "archived_sessions", "memories"),
    ".openclaw": ("workspace", "agents"),
}
_INSTRUCTIONS = {"AGENTS.md", "SOUL.md", "TOOLS.md", "HEARTBEAT.md", "BOOTSTRAP.md", "SKILL.md"}
# Parts of a Claude.ai export that hold artifacts and the account's details.
_EXPORT_EXTRAS = re.compile(r"(frames|light_metadata)-\d{3}(\.zip)?")
# OpenClaw puts a mark and a time after the name of a transcript that it has closed.
_CLOSED_MARK = re.compile(r"(?<=\.jsonl)\.reset\.[\dTZ:.-]+$", re.IGNORECASE)
_OPENING_BYTES = 2048
_CHATS = re.compile(r"conversations(-\d+)?\.json")


@dataclass
class SourceFile:
    name: str  # as shown to the user
    relative: PurePosixPath  # within the folder or archive that was named
    size: int
    modified: str | None
    opener: Callable[[], IO[bytes]]
    named: bool = False  # by the user, and not merely found
    path: Path | None = None
    progress: int = 0
    archived_with: frozenset[PurePosixPath] = frozenset()

    @property
    def suffix(self) -> str:
        return PurePosixPath(re.sub(r"\.(gz|zst)$", "", self.relative.name.lower())).suffix

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The file from its start. Readers that must look ahead open it twice."""
        magic = self.magic()
        with self.opener() as raw:
            self.progress = 0
            yield open_text(_CountingReader(_unpacked(raw, magic), self))

    def opening(self) -> bytes:
        magic = self.magic()
        with self.opener() as raw:
            return cast(io.BufferedIOBase, _unpacked(raw, magic)).read1(_OPENING_BYTES)

    def beside(self, name: str) -> str:
        """The name, if a file or folder beside this one has it. An upload has no neighbours."""
        if self.path:
            there = self.path.name == self.relative.name and os.path.exists(self.path.with_name(name))
        else:
            there = any(path.is_relative_to(self.relative.with_name(name)) for path in self.archived_with)
        return name if there else ""

    def magic(self) -> bytes:
        with self.opener() as raw:
            return raw.read(4)


class _CountingReader(io.RawIOBase):
    """Keeps a file's progress up to date, and stops a compressed file that expands too far."""

    def __init__(self, stream: IO[bytes], source: SourceFile) -> None:
        self._stream, self._source = stream, source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # One read at a time, so that a file that is cut short still gives all that comes before the cut.
        count = cast(io.BufferedIOBase, self._stream).readinto1(buffer)
        self._source.progress += count
        if self._source.progress > _allowance(self._source.size):
            raise FormatError(f"it unpacks to more than {EXPANSION} times its size")
        return count


# A name as shown to the user, with the file or with the cause for not reading it.
FoundFile = tuple[str, SourceFile | Skipped | Unreadable | RefusedFile]


def find(path: Path, shown_as: str = "") -> Iterator[FoundFile]:
    """Every file under `path`, by name. A SourceFile can be read until the next one is asked for."""
    if path.is_dir():
        yield from _in_folder(path)
        return
    name = shown_as or str(path)
    if path.exists() and not path.is_file():
        # A pipe can be read once only.
        with tempfile.NamedTemporaryFile() as copy, path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
            copy.flush()
            yield from find(Path(copy.name), name)
        return
    yield from _on_disk(path, name, PurePosixPath(PurePosixPath(name).name), named=True)


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return f"the archive is damaged or cut short ({error})"


def _allowance(packed_size: int) -> int:
    return max(UNPACKED_BYTES, packed_size * EXPANSION)


def _unpacked(raw: IO[bytes], magic: bytes) -> IO[bytes]:
    if magic.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=raw))
    if magic == b"\x28\xb5\x2f\xfd":
        return zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
    return raw


def _in_folder(root: Path) -> Iterator[FoundFile]:
    errors: list[OSError] = []
    files: list[PurePosixPath] = []
    for folder, subfolders, names in os.walk(root, onerror=errors.append):
        subfolders[:] = [name for name in subfolders if _is_wanted_folder(name)]
        files += (PurePosixPath(Path(folder, name).relative_to(root).as_posix()) for name in names)
    yield from ((str(error.filename), Unreadable(cause_of(error))) for error in errors)
    for relative, cause in _with_skip_causes(files, root.resolve().name):
        path = root / relative
        if cause or not path.is_file():
            yield str(path), Skipped(cause or "not a regular file")
        else:
            yield from _on_disk(path, str(path), relative, named=False)


def _on_disk(path: Path, name: str, relative: PurePosixPath, named: bool) -> Iterator[FoundFile]:
    if path.name == DROP_BOX and path.with_name(MIRROR_STATE).is_dir():
        yield name, Skipped("the mirror's own files")
        return
    try:
        status = path.stat()
    except OSError as error:
        yield name, Unreadable(cause_of(error))
        return
    modified = datetime.fromtimestamp(int(status.st_mtime), UTC).isoformat()
    yield from _opened(
        SourceFile(name, relative, status.st_size, modified, lambda: path.open("rb"), named, path)
    )


def _opened(source: SourceFile, budget: list[int] | None = None, depth: int = 0) -> Iterator[FoundFile]:
    try:
        if source.magic() in (b"PK\x03\x04", b"PK\x05\x06"):
            # One budget for an archive and those inside it.
            yield from _in_archive(source, budget or [min(ARCHIVE_BYTES, _allowance(source.size))], depth + 1)
        else:
            yield source.name, source
    except FormatError as error:
        yield source.name, RefusedFile(str(error))
    except (*READ_ERRORS, NotImplementedError, ValueError) as error:
        yield source.name, Unreadable(cause_of(error))


def _in_archive(source: SourceFile, budget: list[int], depth: int) -> Iterator[FoundFile]:
    if depth > ARCHIVE_DEPTH:
        raise FormatError(f"archives are read {ARCHIVE_DEPTH} deep at most: unpack this one first")
    with _seekable(source) as packed, zipfile.ZipFile(packed) as archive:
        if len(archive.infolist()) > ARCHIVE_MEMBERS:
            raise FormatError(f"the archive holds more than {ARCHIVE_MEMBERS:,} files: unpack it first")
        members = {
            PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()
        }
        if PurePosixPath("[Content_Types].xml") in members or PurePosixPath("mimetype") in members:
            raise FormatError("this is an office document: save it as CSV, Markdown or text")
        listed = _with_skip_causes(
            [path for path in members if all(map(_is_wanted_folder, path.parts[:-1]))], source.relative.name
        )
        # zipfile stops at a member's stated size, so the stated sizes can be relied on.
        budget[0] -= sum(members[path].file_size for path, cause in listed if not cause)
        if budget[0] < 0:
            limits = f"{ARCHIVE_BYTES >> 30} GB or {EXPANSION} times its size"
            raise FormatError(f"the archive unpacks to more than {limits}: unpack it first")
        paths = frozenset(members)
        for relative, cause in listed:
            name, member = f"{source.name}/{relative}", members[relative]
            if cause:
                yield name, Skipped(cause)
            elif member.flag_bits & 1:
                yield name, RefusedFile("it is encrypted: unpack the archive first")
            else:
                opener = partial(archive.open, member)
                inner = SourceFile(
                    name, relative, member.file_size, _packed_at(member), opener, archived_with=paths
                )
                yield from _opened(inner, budget, depth)


@contextmanager
def _seekable(source: SourceFile) -> Iterator[IO[bytes]]:
    with source.opener() as raw:
        if source.path:
            yield raw
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(raw, copy)
            yield copy


def _packed_at(member: zipfile.ZipInfo) -> str | None:
    try:
        # 1980 is what a zip holds when the packer set no date.
        packed = datetime(*member.date_time)  # noqa: DTZ001 - zip has no zones.
        return packed.isoformat() if packed.year > 1980 else None
    except ValueError:
        return None


def _is_wanted_folder(name: str) -> bool:
    return name in _TOOL_FOLDERS or not (name.startswith(".") or name in _UNWANTED_FOLDERS)


def _is_tool_config(parts: tuple[str, ...]) -> bool:
    if (".openclaw", "agents") in pairwise(parts) and not (parts[-2] == "sessions" and ".jsonl" in parts[-1]):
        return True
    if ".gemini" in parts:  # Its chats lie among logs and checkpoints, in `tmp/<project>/chats`.
        return "chats" not in parts
    return any(
        folder in _TOOL_FOLDERS and not inner.startswith(_TOOL_FOLDERS[folder])
        for folder, inner in pairwise(parts)
    )


def _with_skip_causes(files: list[PurePosixPath], root_name: str = "") -> list[tuple[PurePosixPath, str]]:
    """The visible files in order, each with the cause for leaving it out, or ""."""
    present = set(files)
    chat_exports = {
        file.parent
        for file in files
        if _CHATS.fullmatch(file.name)
        and any(file.with_name(name) in present for name in ("chat.html", "user.json", "users.json"))
    }

    def cause(file: PurePosixPath) -> str:
        suffix = PurePosixPath(_CLOSED_MARK.sub("", file.name)).suffix.lower()
        if suffix not in _SUFFIXES:
            return "files of other kinds"
        if _is_tool_config((root_name, *file.parts)):
            return "a tool's settings, plugins and caches"
        if any(map(_EXPORT_EXTRAS.fullmatch, (root_name, *file.parts))):
            return "an export's artifacts and account details"
        if suffix in _PROSE and not chat_exports.isdisjoint(file.parents):
            return "files attached to chats"
        if file.name in _INSTRUCTIONS:
            return "instructions for an agent"
        if suffix in (".zst", ".gz") and file.with_suffix("") in present:
            return "compressed twins of other files"
        return ""

    visible = (file for file in files if file.name == aider.FILE_NAME or file.name[:1] not in ("", "."))
    return [(file, cause(file)) for file in sorted(visible)]
