"""What every reader yields. Named tuples, since hooks import this and dataclasses are slow to load."""

import hashlib
import json
from typing import Any, NamedTuple

Json = dict[str, Any]


class ImportedMessage(NamedTuple):
    conversation: str
    id: str
    role: str
    content: str | list[Json]
    at: str | None = None
    name: str = ""
    folder: str = ""  # where an agent ran: it decides the space
    user: str = ""  # whose data this is, in a dump of many
    line: int = 0

    def for_capture(self) -> Json:
        """The message as `POST capture` takes it."""
        fields = {"id": self.id, "role": self.role, "content": self.content, "at": self.at, "name": self.name}
        return {key: value for key, value in fields.items() if value}


class Title(NamedTuple):
    """Of a conversation whose messages have come before it."""

    conversation: str
    text: str
    folder: str = ""
    user: str = ""
    line: int = 0


class Note(NamedTuple):
    text: str
    origin: str  # names the item for ever, so that it is never added twice
    at: str | None = None
    category: str = ""
    metadata: Json | None = None
    about: Json | None = None
    expires_at: str | None = None
    pinned: bool = False
    slot: str = ""
    formerly: str = ""  # its origin in release 0.1.0, if that was another
    folder: str = ""
    user: str = ""
    line: int = 0


class ExportLine(NamedTuple):
    """One line of a Holdfast export."""

    space: str
    fields: Json
    line: int = 0


class Skipped(NamedTuple):
    """Understood, and left out on purpose."""

    cause: str
    line: int = 0


class Unreadable(NamedTuple):
    cause: str
    line: int = 0
    rest_lost: bool = False  # more than this one item is missing


class RefusedFile(NamedTuple):
    """The only record of a file of which nothing is imported."""

    cause: str


class Notice(NamedTuple):
    """Something that the user should know about a file. It is no item of it."""

    text: str
    fails: bool = False  # the import does not count as complete


Storable = ImportedMessage | Title | Note | ExportLine
Record = Storable | Skipped | Unreadable | RefusedFile | Notice


class FormatError(Exception):
    """The rest of a file cannot be read. The message names the cause."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def digest(*parts: object) -> str:
    """A short, stable name for content that brings no id of its own."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
