"""The answer to the facts prompt, as it comes from servers that do not enforce the schema.

What a change does and says must be readable, or the whole answer is asked for again. The rest only
helps to find the fact, so a malformed part of it is dropped.
"""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, OnErrorOmit, model_validator

Item = TypeVar("Item")


def _number(value: object) -> int | None:
    """A made-up reference such as "mem-7" names nothing."""
    digits = str(value).strip("#[] ")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _word(value: object) -> str:
    return value.strip().lower() if isinstance(value, str) else ""


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


Reference = Annotated[int | None, BeforeValidator(_number)]
Word = Annotated[str, BeforeValidator(_word)]
Some = Annotated[list[OnErrorOmit[Item]], BeforeValidator(_as_list)]


class NamedEntity(BaseModel):
    name: str
    kind: Word = ""

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_name(cls, value: object) -> object:
        return {"name": value} if isinstance(value, str) else value


class NamedRelation(BaseModel):
    subject: str
    relation: str
    object: str


class Change(BaseModel):
    action: Annotated[Literal["add", "revise", "retire"], BeforeValidator(_word)]
    memory_id: Reference = None
    text: str | None = None
    cites: Some[Reference] = []
    date: Word = ""
    category: Word = ""
    standing: Annotated[
        bool | None, BeforeValidator(lambda value: value if isinstance(value, bool) else None)
    ] = None
    entities: Some[NamedEntity] = []
    relations: Some[NamedRelation] = []
    questions: Some[str] = []

    @model_validator(mode="after")
    def _says_something(self) -> "Change":
        # Under another name, the text would be lost while the window counted as done.
        if self.text is None and self.action != "retire":
            raise ValueError("`text` is missing")
        return self


class Answer(BaseModel):
    changes: list[Change]

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_list(cls, value: object) -> object:
        return {"changes": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _knows_to_cite(self) -> "Answer":
        # Every change would be refused, and the operator would see a model that works and finds nothing.
        if self.changes and not any("cites" in change.model_fields_set for change in self.changes):
            raise ValueError("no change has `cites`")
        return self
