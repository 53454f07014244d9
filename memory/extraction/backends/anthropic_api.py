"""The Anthropic Messages API, or any server that speaks it at ANTHROPIC_BASE_URL."""

import json
import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import anthropic
from anthropic.types import Message

from memory.extraction.backends import Reply, Request, reply_costing
from memory.predicates.failures import Symptom, Trouble, is_limit_notice, is_usable

DEFAULT_URL = "https://api.anthropic.com"
_SCHEMA_UNKNOWN = re.compile(r"output_config|output.format|structured output|schema", re.IGNORECASE)


@dataclass(frozen=True)
class AnthropicApi:
    model: str

    def complete(self, request: Request, timeout: float) -> Reply:
        # Passed by hand: left alone, the SDK would use any profile that it finds on disk.
        key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
        if not key or not (key.isascii() and key.isprintable()):
            return _failed("ANTHROPIC_API_KEY is not set to a key.", Trouble.BAD_KEY)
        # Compose passes an unset variable on as "", which the SDK would take for an address.
        base_url = os.environ.get("ANTHROPIC_BASE_URL") or DEFAULT_URL
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", base_url):
            return _failed("ANTHROPIC_BASE_URL is not an http(s) address.", Trouble.BACKEND_BROKEN)
        client = _client(key, base_url).with_options(timeout=timeout)
        reply = self._send(client, request)
        symptom = reply.symptom
        if request.schema and symptom and symptom.status == 400 and _SCHEMA_UNKNOWN.search(symptom.text):
            # An older model or a local server. The prompt states the shape too, and we validate.
            return self._send(client, replace(request, schema=None))
        return reply

    def _send(self, client: anthropic.Anthropic, request: Request) -> Reply:
        arguments: dict[str, Any] = {"system": request.system, "messages": request.messages}
        if request.schema:
            arguments["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        try:
            message = client.messages.create(model=self.model, max_tokens=request.max_tokens, **arguments)
        except anthropic.APIStatusError as error:
            return Reply(symptom=_symptom_of(error))
        except anthropic.APITimeoutError:
            return _failed("The model did not answer in time.", Trouble.TIMEOUT)
        except anthropic.APIConnectionError:
            return _failed(f"Could not connect to {client.base_url.host}.", Trouble.UNREACHABLE)
        except (anthropic.APIResponseValidationError, json.JSONDecodeError):
            message = None
        # As plain data: the SDK does not check what another server sent against its types.
        body: dict[str, Any] = message.to_dict(warnings=False) if isinstance(message, Message) else {}
        if isinstance(error_sent := body.get("error"), dict):  # An overload can come with status 200.
            return Reply(symptom=Symptom(str(error_sent.get("message")), code=str(error_sent.get("type"))))
        if not isinstance(body.get("content"), list):
            return _failed(f"{client.base_url.host} did not answer with a message.", Trouble.BACKEND_BROKEN)
        return _reply_of(body)


@lru_cache(maxsize=1)
def _client(key: str, base_url: str) -> anthropic.Anthropic:
    # No retries: the SDK would sleep through a whole retry-after, even one of hours.
    return anthropic.Anthropic(api_key=key, base_url=base_url, max_retries=0)


def _reply_of(message: dict[str, Any]) -> Reply:
    reply = reply_costing(message.get("usage"))
    if not is_usable(stop := str(message.get("stop_reason"))):
        return replace(reply, symptom=Symptom(f"The answer stopped with {stop}.", code=stop))
    blocks = [block for block in message["content"] if isinstance(block, dict)]
    text = "".join(str(block.get("text") or "") for block in blocks if block.get("type") == "text")
    # A proxy in front of a subscription passes its limit notice on as an answer.
    return replace(reply, symptom=Symptom(text)) if is_limit_notice(text) else replace(reply, text=text)


def _symptom_of(error: anthropic.APIStatusError) -> Symptom:
    retry_after = error.response.headers.get("retry-after", "")
    return Symptom(
        str(error.api_message or f"HTTP {error.status_code}"),
        status=error.status_code,
        code=str(error.error_code or error.type or ""),
        retry_after=float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else None,
    )


def _failed(text: str, trouble: Trouble) -> Reply:
    return Reply(symptom=Symptom(text, evident=trouble))
