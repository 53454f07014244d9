"""A note or fact on its way to the inbox."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from memory.errors import Invalid
from memory.models import Kind
from memory.predicates import limits, validation
from memory.predicates.redaction import clean_json
from memory.predicates.standing import Standing


@dataclass(frozen=True)
class Draft:
    text: str
    kind: str = Kind.NOTE.value
    category: str = ""
    metadata: validation.Metadata = field(default_factory=dict)
    # When it was said or true. None is the moment at which it enters the inbox.
    at: datetime | None = None
    expires_at: datetime | None = None
    pinned: bool = False
    # A model's or a person's word on whether it is standing. Without one, the flush judges.
    standing: str = Standing.UNJUDGED.value
    slot: str = ""
    replaces: int | None = None
    # An importer's stable name for the item: a second draft with it changes nothing.
    origin: str | None = None
    role: str = ""
    speaker: str = ""
    # The messages that a fact cites.
    message_ids: tuple[int, ...] = ()
    about: dict[str, Any] = field(default_factory=dict)
    questions: tuple[str, ...] = ()

    def checked(self) -> "Draft":
        """The draft as it may be stored. Raises Invalid."""
        if self.kind not in (Kind.NOTE, Kind.FACT):
            raise Invalid("kind", "must be note or fact")
        validation.check_nesting(self.about, "about")
        return replace(
            self,
            text=validation.checked_text(self.text, self.kind),
            category=validation.checked_name(self.category, "category", limits.LABEL_LENGTH, required=False),
            metadata=validation.checked_metadata(self.metadata),
            at=self.at and validation.checked_time(self.at, "at"),
            expires_at=self.expires_at and validation.checked_time(self.expires_at, "expires_at"),
            slot=validation.checked_name(self.slot, "slot", required=False),
            origin=self.origin and validation.checked_name(self.origin, "origin"),
            role=validation.checked_name(self.role, "role", limits.ROLE_LENGTH, required=False),
            speaker=validation.checked_name(self.speaker, "speaker", required=False),
            about=clean_json(self.about),
            questions=validation.checked_questions(self.questions),
        )

    def to_json(self) -> dict[str, Any]:
        times = {name: moment.isoformat() for name in ("at", "expires_at") if (moment := getattr(self, name))}
        return {name: value for name, value in (asdict(self) | times).items() if value or name == "text"}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Draft":
        times = {
            name: datetime.fromisoformat(stored[name]) for name in ("at", "expires_at") if name in stored
        }
        lists = {name: tuple(stored.get(name, ())) for name in ("message_ids", "questions")}
        fields: dict[str, Any] = stored | times | lists
        return cls(**fields)
