"""OpenAI's Chat Completions API, or any server that speaks it at OPENAI_BASE_URL: Ollama, vLLM, llama.cpp."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import openai

from memory.formats.blocks import text_of
from memory.formats.json_values import mapping, mappings, string
from memory.llm.backends import (
    ModelReply,
    ModelRequest,
    failed,
    is_address,
    is_key,
    retry_after,
    token_count,
)
from memory.predicates.failures import BackendError, FailureCause, is_limit_notice

DEFAULT_URL = "https://api.openai.com/v1"
# The SDK insists on a key, and a local server has none.
NO_KEY = "none"

# Rate limits and an empty account are both HTTP 429, so the code or type decides.
_CAUSE_BY_CODE = {
    **dict.fromkeys(("rate_limit_exceeded", "slow_down"), FailureCause.RATE_LIMIT),
    **dict.fromkeys(
        (
            *("insufficient_quota", "credit_balance_exhausted", "billing_not_active"),
            *("organization_spend_limit_exceeded", "project_spend_limit_exceeded"),
            "organization_usage_limit_exceeded",
        ),
        FailureCause.NO_CREDIT,
    ),
    **dict.fromkeys(("context_length_exceeded", "exceed_context_size_error"), FailureCause.TOO_LARGE),
    **dict.fromkeys(("content_filter", "content_policy_violation"), FailureCause.REFUSAL),
    "server_is_overloaded": FailureCause.OVERLOADED,
    "invalid_api_key": FailureCause.BAD_KEY,
    "model_not_found": FailureCause.UNKNOWN_MODEL,
}
# These go before the code.
_CAUSE_BY_WORDING = {
    # Sent as a rate limit, but it is more than a whole minute's allowance, so waiting does not help.
    "request too large": FailureCause.TOO_LARGE,
    "requires more system memory": FailureCause.BACKEND_BROKEN,
}
_CAUSE_BY_FINISH = {
    "length": FailureCause.CUT_OFF,
    "content_filter": FailureCause.REFUSAL,
    "abort": FailureCause.OVERLOADED,
    "error": FailureCause.OVERLOADED,
}
_LIMITS = ("max_tokens", "max_completion_tokens")
_LIMIT_RENAMED = re.compile(r"(unsupported|not supported).*max_completion_tokens", re.IGNORECASE)
_LIMIT_TOO_HIGH = re.compile(
    r"max_(completion_)?tokens.*(too large|must be|range|exceed)|in the completion|output tokens",
    re.IGNORECASE,
)
_SCHEMA_UNKNOWN = re.compile(r"response_format|schema|grammar", re.IGNORECASE)


@dataclass(frozen=True)
class OpenAiApi:
    model: str

    def complete(self, request: ModelRequest, timeout: float) -> ModelReply:
        # Compose passes an unset variable on as "", which the SDK would take for an address.
        base_url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or DEFAULT_URL
        if not is_address(base_url):
            return failed("OPENAI_BASE_URL is not an http(s) address.", FailureCause.BACKEND_BROKEN)
        is_openai = base_url == DEFAULT_URL
        key = os.environ.get("OPENAI_API_KEY", "").strip() or ("" if is_openai else NO_KEY)
        if not is_key(key):
            return failed("OPENAI_API_KEY is not set to a key.", FailureCause.BAD_KEY)
        client = _client(key, base_url).with_options(timeout=timeout)
        arguments = self._arguments(request, is_openai)
        reply = _send(client, arguments)
        while reply.error and (simpler := _without_what_was_refused(arguments, reply.error)):
            arguments = simpler
            reply = _send(client, arguments)
        # OpenAI refuses a prompt that is too long, and never cuts one.
        return replace(reply, prompt_tokens=0) if is_openai else reply

    def _arguments(self, request: ModelRequest, is_openai: bool) -> dict[str, Any]:
        # OpenAI's reasoning models refuse the older name, and Ollama ignores the newer one.
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        arguments = {
            "model": self.model,
            "messages": [{"role": "system", "content": request.system}, *request.messages],
            limit: request.max_tokens + request.thinking_room,
        }
        if request.schema:
            described = {"name": "answer", "strict": True, "schema": request.schema}
            arguments["response_format"] = {"type": "json_schema", "json_schema": described}
        return arguments


@lru_cache(maxsize=1)
def _client(key: str, base_url: str) -> openai.OpenAI:
    # No retries: the shared pause does the waiting, for all workers at once.
    return openai.OpenAI(api_key=key, base_url=base_url, max_retries=0)


def _without_what_was_refused(arguments: dict[str, Any], error: BackendError) -> dict[str, Any] | None:
    """Each step drops an argument or renames it once, so the retries end."""

    def without(*names: str) -> dict[str, Any]:
        return {name: value for name, value in arguments.items() if name not in names}

    if error.status not in (400, 422):
        return None
    if "max_tokens" in arguments and _LIMIT_RENAMED.search(error.text):
        return without("max_tokens") | {"max_completion_tokens": arguments["max_tokens"]}
    if arguments.keys() & _LIMITS and _LIMIT_TOO_HIGH.search(error.text):
        return without(*_LIMITS)  # The server's own limit is then the lower one.
    if "response_format" in arguments and _SCHEMA_UNKNOWN.search(error.text):
        return without("response_format")  # The prompt states the shape too, and we validate.
    return None


def _send(client: openai.OpenAI, arguments: dict[str, Any]) -> ModelReply:
    try:
        # As plain data: the SDK does not check what another server sent against its types.
        response = client.chat.completions.with_raw_response.create(**arguments).http_response
    except openai.APIStatusError as error:
        return ModelReply(error=_error_of(error.body, error.status_code, error.response.headers))
    except openai.APITimeoutError:
        return failed("The model did not answer in time.", FailureCause.TIMEOUT)
    except openai.APIConnectionError:
        return failed(f"Could not connect to {client.base_url.host}.", FailureCause.UNREACHABLE)
    try:
        body = mapping(response.json())
    except ValueError:
        body = {}
    if sent := body.get("error"):  # A router passes its provider's failure on with status 200.
        code = mapping(sent).get("code")
        return ModelReply(error=_error_of(sent, code if isinstance(code, int) else 503, response.headers))
    choices = mappings(body.get("choices"))
    if not (choices and isinstance(choices[0].get("message"), dict)):
        return failed(
            f"{client.base_url.host} did not answer with a completion.", FailureCause.BACKEND_BROKEN
        )
    return _reply_of(choices[0], body.get("usage"))


def _reply_of(choice: dict[str, Any], usage: object) -> ModelReply:
    prompt_tokens = token_count(usage, "prompt_tokens")
    cached = token_count(mapping(usage).get("prompt_tokens_details"), "cached_tokens")
    reply = ModelReply(
        input_tokens=max(prompt_tokens - cached, 0),
        output_tokens=token_count(usage, "completion_tokens"),
        prompt_tokens=prompt_tokens,
    )
    finish = "content_filter" if choice["message"].get("refusal") else string(choice.get("finish_reason"))
    if cause := _CAUSE_BY_FINISH.get(finish):
        return replace(reply, error=BackendError(f"The answer stopped with {finish}.", evident=cause))
    text = text_of(choice["message"].get("content"))
    return replace(reply, error=BackendError(text)) if is_limit_notice(text) else replace(reply, text=text)


def _error_of(sent: object, status: int, headers: Mapping[str, str]) -> BackendError:
    """llama.cpp's `code` is a number, Ollama's can be null, and a proxy may send a bare string or a page."""
    details = mapping(sent)
    said = string(details.get("message") or details.get("detail") or sent).strip()
    text = said if said and not said.startswith("<") else f"HTTP {status}"
    causes = [
        *(cause for wording, cause in _CAUSE_BY_WORDING.items() if wording in text.lower()),
        *(_CAUSE_BY_CODE.get(string(details.get(key))) for key in ("code", "type")),
    ]
    evident = next(filter(None, causes), None)
    return BackendError(text, status=status, retry_after=retry_after(headers), evident=evident)
