"""The rows of an export, version 1. They hold no database ids, so equal spaces give equal files."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from memory.intake.titles import checked_title
from memory.models import Kind, State
from memory.predicates import limits, validation
from memory.predicates.redaction import clean, clean_json
from memory.predicates.standing import MOST_SENTENCES, Standing


def _name(length: int, *, required: bool = False) -> AfterValidator:
    return AfterValidator(lambda value: validation.checked_name(value, "a name", length, required=required))


# A file can hold anything, so every field passes the checks and the redaction of any other write.
Text = Annotated[str, AfterValidator(clean)]
Name = Annotated[str, _name(limits.NAME_LENGTH)]
RequiredName = Annotated[str, _name(limits.NAME_LENGTH, required=True)]
Title = Annotated[str, AfterValidator(checked_title)]
Label = Annotated[str, _name(limits.LABEL_LENGTH)]
Writer = Annotated[str, _name(limits.WRITER_LENGTH)]
Word = Annotated[str, _name(limits.ROLE_LENGTH)]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[datetime, AfterValidator(lambda moment: validation.checked_time(moment, "a time"))]
Metadata = Annotated[dict[str, Any], AfterValidator(validation.checked_metadata)]
About = Annotated[dict[str, list[dict[str, Any]]], AfterValidator(clean_json)]


class MessageKey(BaseModel):
    conversation: RequiredName
    position: Count
    id: Name | None = None
    digest: Digest
    recorded_at: Time


class MemoryKey(BaseModel):
    digest: Digest
    recorded_at: Time


class ConversationRow(BaseModel):
    type: Literal["conversation"] = "conversation"
    name: RequiredName
    title: Title | None = None
    lane: Label
    opened_by: Word = ""
    created_at: Time
    erased: bool = False
    keeps_episode: bool = True


class MessageRow(MessageKey):
    type: Literal["message"] = "message"
    role: str
    name: str = ""
    content: str | list[dict[str, Any]]
    lane: Label
    metadata: Metadata = {}
    at: Time
    erased: bool = False
    # Its quotes are still owed.
    waiting: bool = False


class SourceRow(BaseModel):
    message: MessageKey | None = None
    writer: Writer
    lane: Label
    wording: Text = ""
    at: Time


class EventRow(BaseModel):
    action: Word
    by: Writer
    at: Time


class MemoryRow(MemoryKey):
    type: Literal["memory"] = "memory"
    kind: Kind
    state: State
    text: str
    category: Label = ""
    role: Word = ""
    speaker: Name = ""
    lane: Label = ""
    metadata: Metadata = {}
    conversation: Name | None = None
    message: MessageKey | None = None
    part: Count = 0
    at: Time
    first_at: Time
    ended_at: Time | None = None
    expires_at: Time | None = None
    pinned: bool = False
    standing: Standing = Standing.UNJUDGED
    standing_spans: Annotated[list[tuple[Count, Count]], Field(max_length=MOST_SENTENCES)] = []
    slot: Name = ""
    about: About = {}
    questions: Annotated[
        list[str], AfterValidator(lambda given: list(validation.checked_questions(given)))
    ] = []
    sources: list[SourceRow] = []
    history: list[EventRow] = []

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        self.text = "" if self.state == State.ERASED else validation.checked_text(self.text, self.kind)
        if not all(start < end <= len(self.text) for start, end in self.standing_spans):
            self.standing, self.standing_spans = Standing.UNJUDGED, []
        return self


class LinkRow(BaseModel):
    """After all memories, since it can point either way in time."""

    type: Literal["link"] = "link"
    memory: MemoryKey
    replaced_by: MemoryKey | None = None
    ended_with: MemoryKey | None = None
    twin_of: MemoryKey | None = None


class LineRow(BaseModel):
    origin: RequiredName
    file: Text
    gone: bool = False


class OriginRow(BaseModel):
    """An item that was imported earlier, and must not be imported again after the move."""

    type: Literal["origin"] = "origin"
    origin: RequiredName
    writer: Writer
    lane: Label
    outcome: Word
    done_at: Time
    memory: MemoryKey | None = None
    line: LineRow | None = None


class WaitingRow(BaseModel):
    """A note or fact that is still in the inbox."""

    type: Literal["waiting"] = "waiting"
    origin: RequiredName
    lane: Label
    kind: Literal["note", "fact"] = "note"
    text: str
    category: str = ""
    metadata: Metadata = {}
    at: Time | None = None
    expires_at: Time | None = None
    pinned: bool = False
    standing: Standing = Standing.UNJUDGED
    slot: str = ""
    role: str = ""
    speaker: str = ""
    about: About = {}
    questions: list[str] = []
    replaces: MemoryKey | None = None
    cites: list[MessageKey] = []


ExportRow = Annotated[
    ConversationRow | MessageRow | MemoryRow | LinkRow | OriginRow | WaitingRow, Field(discriminator="type")
]
