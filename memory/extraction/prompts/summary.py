"""The prompt that explains one memory to the operator."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from memory.llm.backends import ModelRequest
from memory.llm.structured import TEXT, record_of, structured_request

INSTRUCTIONS = """\
Explain one memory of an AI agent to the person who runs it, in two to four plain sentences, in the \
language of the memory. Say what it says, who said it and when, and what it replaced, if anything. Use \
"sources" (the messages it came from) and "neighbours" (related memories) only to make that clear. A \
quote is something that was said, not an established fact: present it so. Add nothing that is not in \
the document, and use no Markdown.

Answer {"summary": "..."}."""


class Answer(BaseModel):
    summary: str = Field(pattern=r"\S", max_length=2_000)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_prose(cls, value: object) -> object:
        return {"summary": value} if isinstance(value, str) else value


def request(document: dict[str, Any]) -> ModelRequest:
    return structured_request(INSTRUCTIONS, document, record_of(summary=TEXT), max_tokens=2_000)
