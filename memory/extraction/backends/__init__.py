"""The ways to reach a model. A back end reports what it saw and leaves the judging to `classify`."""

from dataclasses import dataclass
from typing import Any, Protocol

from memory.predicates.failures import Symptom


@dataclass(frozen=True)
class Request:
    system: str
    messages: list[dict[str, Any]]
    max_tokens: int
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    """Text or a symptom. Tokens are spent either way: a cut-off answer is the dearest kind."""

    text: str = ""
    symptom: Symptom | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Backend(Protocol):
    def complete(self, request: Request, timeout: float) -> Reply: ...
