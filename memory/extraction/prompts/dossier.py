"""The prompt that sums up what is known about one entity."""

from typing import Any

from pydantic import BaseModel, Field

from memory.llm.backends import ModelRequest
from memory.llm.structured import INTEGER, TEXT, list_of, record_of, structured_request

INSTRUCTIONS = """\
Write a digest of what these memories say about the entity, for an AI agent that is about to deal with \
it: one paragraph of at most 500 characters, the most useful things first, in the language of the \
memories. Where two memories disagree, the later one holds. Add nothing that is not in them.

Answer {"digest": "...", "sources": [the ids of the memories that you used]}."""


class Answer(BaseModel):
    digest: str = Field(pattern=r"\S")
    sources: list[int]


def request(entity: str, memories: list[dict[str, Any]]) -> ModelRequest:
    schema = record_of(digest=TEXT, sources=list_of(INTEGER))
    return structured_request(INSTRUCTIONS, {"entity": entity, "memories": memories}, schema, 2_000)
