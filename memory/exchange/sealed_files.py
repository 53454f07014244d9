"""The mirror's files on disk. Each begins with a checksum of the rest, which tells ours from anyone's edits.

The seal is in the file and not in a list beside it, so no crash can leave the two disagreeing.
"""

import hashlib
import os
from enum import Enum, auto
from pathlib import Path

from memory.formats.markdown import MIRROR_MARK

_PATTERNS = ("MEMORY.md", "TOPICS.md", "PINNED.md", "daily/*.md", "topics/*.md", "episodes/*.md")
_SCRATCH = ".holdfast-writing"


class FileState(Enum):
    ABSENT = auto()
    OURS = auto()
    EDITED = auto()
    FOREIGN = auto()


def sealed(body: str) -> bytes:
    checksum = hashlib.sha256(body.encode()).hexdigest()[:16]
    return f"{MIRROR_MARK} An edit stops its updates. {checksum} -->\n{body}".encode()


def state_of(path: Path) -> FileState:
    if path.is_symlink() or path.parent.is_symlink() or (path.exists() and not path.is_file()):
        return FileState.FOREIGN
    try:
        # git may check our files out with other line endings.
        content = path.read_bytes().replace(b"\r\n", b"\n")
    except FileNotFoundError:
        return FileState.ABSENT
    if content == sealed(content.partition(b"\n")[2].decode(errors="replace")):
        return FileState.OURS
    return FileState.EDITED if MIRROR_MARK.encode() in content else FileState.FOREIGN


def candidates(folder: Path) -> list[str]:
    """Every path in the folder at which the mirror may have put a file."""
    return sorted(
        path.relative_to(folder).as_posix() for pattern in _PATTERNS for path in folder.glob(pattern)
    )


def replace(folder: Path, name: str, content: bytes, *, expected: FileState) -> bool:
    """Put the file in place in one step, unless someone got there while it was being written."""
    path, scratch = folder / name, folder / _SCRATCH
    path.parent.mkdir(exist_ok=True)
    scratch.unlink(missing_ok=True)
    with scratch.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if state_of(path) is not expected:
        scratch.unlink()
        return False
    scratch.replace(path)
    return True


def discard_scratch(folder: Path) -> None:
    """What a killed writer left may hold text that has since been erased."""
    (folder / _SCRATCH).unlink(missing_ok=True)
