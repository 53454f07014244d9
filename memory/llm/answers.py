"""Reads a model's JSON. Nothing that fails here is ever stored."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)

# An object, a list of objects, or an empty list on a line of its own. "[1]" in a sentence is none.
_JSON_START = re.compile(r"\{|\[\s*\{|^\[\s*\]$", re.MULTILINE)


class UnreadableAnswer(ValueError):
    """Its message never quotes the answer, since it is logged and shown."""


def read_answers(text: str, shape: type[Shape]) -> list[Shape]:
    """Every JSON object in the text, validated. Code fences and chatter around them are passed over.

    Text with no JSON in it is offered to the shape as a string, which only a shape of prose takes.
    """
    # Small local models think aloud before they answer, braces and all.
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    objects = _objects_in(text)
    try:
        return [shape.model_validate(found) for found in objects or [_storable(text)]]
    except ValidationError as error:
        if not objects:
            raise UnreadableAnswer("The answer holds no JSON object.") from None
        first = error.errors()[0]
        where = f" at `{'.'.join(map(str, first['loc']))}`" if first["loc"] else ""
        fault = first["msg"].removeprefix("Value error, ")
        raise UnreadableAnswer(f"The answer has the wrong shape{where}: {fault}.") from None


def _objects_in(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)
    objects = []
    end = 0
    while start := _JSON_START.search(text, end):
        try:
            found, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            # Looking further would find the whole facts inside a cut-off answer and call it done.
            raise UnreadableAnswer("The answer's JSON is broken or incomplete.") from None
        objects.append(_storable(found))
    return objects


def _storable(value: Any) -> Any:
    """JSON can spell a NUL or half a character, and no database should meet either."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return [_storable(item) for item in value] if isinstance(value, list) else value
