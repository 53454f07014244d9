"""The Anthropic Messages API, or any server that speaks it at ANTHROPIC_BASE_URL."""

import json
import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import anthropic
from anthropic.types import Message

from memory.llm.backends import (
    ModelReply,
    ModelRequest,
    failed,
    is_address,
    is_key,
    reply_costing,
    retry_after,
    token_count,
)
from memory.predicates.failures import BackendError, FailureCause, is_limit_notice, is_usable

DEFAULT_URL = "https://api.anthropic.com"
_SCHEMA_UNKNOWN = re.compile(r"output_config|output.format|structured output|schema", re.IGNORECASE)


@dataclass(frozen=True)
class AnthropicApi:
    model: str

    def complete(self, request: ModelRequest, timeout: float) -> ModelReply:
        # Passed by hand: left alone, the SDK would use any profile that it finds on disk.
        key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
        if not is_key(key):
            return failed("ANTHROPIC_API_KEY is not set to a key.", FailureCause.BAD_KEY)
        # Compose passes an unset variable on as "", which the SDK would take for an address.
        base_url = os.environ.get("ANTHROPIC_BASE_URL") or DEFAULT_URL
        if not is_address(base_url):
            return failed("ANTHROPIC_BASE_URL is not an http(s) address.", FailureCause.BACKEND_BROKEN)
        client = _client(key, base_url).with_options(timeout=timeout)
        reply = self._send(client, request)
        while reply.error and (simpler := _without_what_was_refused(request, reply.error)):
            request = simpler
            reply = self._send(client, request)
        # Anthropic refuses a prompt that is too long, and never cuts one.
        return replace(reply, prompt_tokens=0) if base_url == DEFAULT_URL else reply

    def _send(self, client: anthropic.Anthropic, request: ModelRequest) -> ModelReply:
        arguments: dict[str, Any] = {"system": request.system, "messages": request.messages}
        if request.schema:
            arguments["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        limit = request.max_tokens + request.thinking_room
        try:
            message = client.messages.create(model=self.model, max_tokens=limit, **arguments)
        except anthropic.APIStatusError as error:
            return ModelReply(error=_error_of(error))
        except anthropic.APITimeoutError:
            return failed("The model did not answer in time.", FailureCause.TIMEOUT)
        except anthropic.APIConnectionError:
            return failed(f"Could not connect to {client.base_url.host}.", FailureCause.UNREACHABLE)
        except (anthropic.APIResponseValidationError, json.JSONDecodeError):
            message = None
        # As plain data: the SDK does not check what another server sent against its types.
        body: dict[str, Any] = message.to_dict(warnings=False) if isinstance(message, Message) else {}
        if isinstance(error_sent := body.get("error"), dict):  # An overload can come with status 200.
            return ModelReply(
                error=BackendError(str(error_sent.get("message")), code=str(error_sent.get("type")))
            )
        if not isinstance(body.get("content"), list):
            return failed(
                f"{client.base_url.host} did not answer with a message.", FailureCause.BACKEND_BROKEN
            )
        return _reply_of(body)


@lru_cache(maxsize=1)
def _client(key: str, base_url: str) -> anthropic.Anthropic:
    # No retries: the SDK would sleep through a whole retry-after, even one of hours.
    return anthropic.Anthropic(api_key=key, base_url=base_url, max_retries=0)


def _without_what_was_refused(request: ModelRequest, error: BackendError) -> ModelRequest | None:
    """For an older model or a local server."""
    if error.status != 400:
        return None
    if request.thinking_room and "max_tokens" in error.text:
        return replace(request, thinking_room=0)
    if request.schema and _SCHEMA_UNKNOWN.search(error.text):
        return replace(request, schema=None)  # The prompt states the shape too, and we validate.
    return None


def _reply_of(message: dict[str, Any]) -> ModelReply:
    reply = reply_costing(usage := message.get("usage"))
    reply = replace(reply, prompt_tokens=reply.input_tokens + token_count(usage, "cache_read_input_tokens"))
    if not is_usable(stop := str(message.get("stop_reason"))):
        return replace(reply, error=BackendError(f"The answer stopped with {stop}.", code=stop))
    blocks = [block for block in message["content"] if isinstance(block, dict)]
    text = "".join(str(block.get("text") or "") for block in blocks if block.get("type") == "text")
    # A proxy in front of a subscription passes its limit notice on as an answer.
    return replace(reply, error=BackendError(text)) if is_limit_notice(text) else replace(reply, text=text)


def _error_of(error: anthropic.APIStatusError) -> BackendError:
    return BackendError(
        str(error.api_message or f"HTTP {error.status_code}"),
        status=error.status_code,
        code=str(error.error_code or error.type or ""),
        retry_after=retry_after(error.response.headers),
    )
