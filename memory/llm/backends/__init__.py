"""The ways to reach a model. A back end reports what it saw and leaves the judging to `classify`."""

from dataclasses import dataclass
from typing import Any, Protocol

from memory.predicates.failures import BackendError

# Two of these still fit in the database's integer.
MOST_TOKENS = 10**9


@dataclass(frozen=True)
class ModelRequest:
    system: str
    messages: list[dict[str, Any]]
    max_tokens: int
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class ModelReply:
    """Text or a error. Tokens are spent either way: a cut-off answer is the dearest kind."""

    text: str = ""
    error: BackendError | None = None
    input_tokens: int = 0
    output_tokens: int = 0


class Backend(Protocol):
    def complete(self, request: ModelRequest, timeout: float) -> ModelReply: ...


def reply_costing(usage: object) -> ModelReply:
    """From the `usage` that both back ends report. A figure that makes no sense counts as unreported."""

    def count(*names: str) -> int:
        figures = [usage.get(name) for name in names] if isinstance(usage, dict) else []
        return min(sum(each for each in figures if isinstance(each, int) and each > 0), MOST_TOKENS)

    return ModelReply(
        input_tokens=count("input_tokens", "cache_creation_input_tokens"),
        output_tokens=count("output_tokens"),
    )
