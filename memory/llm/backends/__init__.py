"""The ways to reach a model. A back end reports what it saw and leaves the judging to `classify`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from memory.predicates.failures import BackendError, FailureCause

# Two of these still fit in the database's integer.
MOST_TOKENS = 10**9
# Many models think by default, and that counts against the limit on their answer.
THINKING_ROOM = 8_000


@dataclass(frozen=True)
class ModelRequest:
    system: str
    messages: list[dict[str, Any]]
    max_tokens: int
    schema: dict[str, Any] | None = None
    thinking_room: int = THINKING_ROOM

    @property
    def text(self) -> str:
        return "\n".join([self.system, *(str(message["content"]) for message in self.messages)])


@dataclass(frozen=True)
class ModelReply:
    """Text or an error. Tokens are spent either way: a cut-off answer is the dearest kind."""

    text: str = ""
    error: BackendError | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    # All that the server read, cached or not. Zero if it did not say, or is known never to cut a prompt.
    prompt_tokens: int = 0


class Backend(Protocol):
    def complete(self, request: ModelRequest, timeout: float) -> ModelReply: ...


def failed(text: str, cause: FailureCause) -> ModelReply:
    return ModelReply(error=BackendError(text, evident=cause))


def token_count(usage: object, *names: str) -> int:
    """A figure that makes no sense counts as unreported."""
    figures = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return min(sum(each for each in figures if isinstance(each, int) and each > 0), MOST_TOKENS)


def reply_costing(usage: object) -> ModelReply:
    """From the `usage` that Anthropic's API and the Claude CLI report."""
    return ModelReply(
        input_tokens=token_count(usage, "input_tokens", "cache_creation_input_tokens"),
        output_tokens=token_count(usage, "output_tokens"),
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    return float(seconds) if re.fullmatch(r"\d+(\.\d+)?", seconds) else None


def is_key(text: str) -> bool:
    return bool(text) and text.isascii() and text.isprintable()


def is_address(text: str) -> bool:
    return re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", text) is not None
