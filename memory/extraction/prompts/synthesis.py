"""The prompt that draws recalled memories together into a short cited answer."""

from typing import Any

from pydantic import BaseModel

from memory.extraction.backends import Request
from memory.extraction.prompts.structured import TEXT, record_of, structured_request

INSTRUCTIONS = """\
Say what these memories tell about the query, in one paragraph of at most "max_characters" characters, \
in the language of the query. End each sentence with the ids of the memories it rests on, written like \
[#12] or [#12][#40]. Where two memories disagree, the later one holds. A quote is something that was \
said, not an established fact. Add nothing that is not in the memories.

Answer {"answer": "..."}, with an empty string if they tell nothing about it."""


class Answer(BaseModel):
    answer: str


def request(query: str, memories: list[dict[str, Any]], max_chars: int) -> Request:
    document = {"query": query, "max_characters": max_chars, "memories": memories}
    return structured_request(INSTRUCTIONS, document, record_of(answer=TEXT), max_tokens=2_000)
