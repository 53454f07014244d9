"""What a batch of an import holds, and what can become of each item."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from memory.errors import CallerError
from memory.exchange.rows import About, ExportRow, Name, RequiredName, Text, Time, Title
from memory.formats.records import Json
from memory.importer.fates import ERASED_CAUSE, MERGED_CAUSE
from memory.predicates import validation
from memory.predicates.admission import RefusalCause
from memory.predicates.redaction import clean, without_surrogates

WRITER = "import"

Origin = Annotated[RequiredName, Field(pattern=r"^[^~]{1,150}$")]


class ImportOutcome(StrEnum):
    ADDED = "added"
    REPEATED = "repeated"
    REVISED = "revised"
    RETIRED = "retired"
    SKIPPED = "skipped"
    INVALID = "invalid"
    HELD = "held"


@dataclass(frozen=True)
class ImportResult:
    outcome: ImportOutcome
    cause: str = ""
    # The bytes that the daily ceiling will count.
    size: int = 0


REPEATED = ImportResult(ImportOutcome.REPEATED)
MERGED = ImportResult(ImportOutcome.REPEATED, MERGED_CAUSE)
ERASED_EARLIER = ImportResult(ImportOutcome.SKIPPED, ERASED_CAUSE)


class _Item(BaseModel):
    model_config = ConfigDict(extra="forbid")


class MessageItem(_Item):
    type: Literal["message"]
    conversation: RequiredName
    lane: str = WRITER
    forks: bool = False
    id: RequiredName
    role: str
    content: str | list[dict[str, Any]]
    name: str = ""
    at: Time | None = None


class TitleItem(_Item):
    type: Literal["title"]
    conversation: RequiredName
    title: Title


class NoteItem(_Item):
    type: Literal["note"]
    origin: Origin
    # The origin under which an earlier release would have imported it.
    formerly: Origin | Literal[""] = ""
    text: str
    category: str = ""
    metadata: dict[str, Any] = {}
    about: About = {}
    at: Time | None = None
    expires_at: Time | None = None
    pinned: bool = False
    slot: str = ""
    # For a line of a Markdown file: the file, and the origin of the line that it was before an edit.
    file: Text = ""
    replaces: Name = ""


class GoneItem(_Item):
    type: Literal["gone"]
    origin: RequiredName


class RowItem(_Item):
    type: Literal["row"]
    row: ExportRow


Item = MessageItem | TitleItem | NoteItem | GoneItem | RowItem
_ITEM: TypeAdapter[Item] = TypeAdapter(Annotated[Item, Field(discriminator="type")])


def parse(item: Json) -> Item | ImportResult:
    try:
        validation.check_nesting(item, "the item")
        return _ITEM.validate_python(without_surrogates(item))
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(step) for step in problem["loc"][1:])
        return ImportResult(ImportOutcome.INVALID, clean(f"{field or 'type'}: {problem['msg']}")[:300])
    except CallerError as error:
        return invalid(error)


def invalid(error: CallerError) -> ImportResult:
    return ImportResult(ImportOutcome.INVALID, clean(re.sub(r"^messages\.\d+\.", "", str(error))))


def not_memory(cause: str) -> ImportResult:
    if cause == RefusalCause.ERASED:
        return ERASED_EARLIER
    return ImportResult(ImportOutcome.SKIPPED, f"not memory: {cause.replace('_', ' ')}")
