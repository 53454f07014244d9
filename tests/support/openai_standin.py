"""A loopback server that speaks Chat Completions as OpenAI, Ollama, vLLM or llama.cpp does."""

import json
import re

from openai.types.chat import ChatCompletionMessageParam
from pydantic import TypeAdapter, ValidationError

from tests.support import anthropic_standin
from tests.support.anthropic_standin import Answer, AnthropicStandIn

MODEL = "small-model"
KEY = "stand-in-key"
_MESSAGE = TypeAdapter(ChatCompletionMessageParam)


def says(content, finish_reason="stop", prompt_tokens=None, completion_tokens=20, **fields):
    """A 200 reply. Without `prompt_tokens`, the server counts the prompt that it got."""
    text = content if content is None or isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": text, "refusal": None, **fields}
    return Answer(
        200,
        {
            "id": "chatcmpl-7",
            "object": "chat.completion",
            "created": 1_790_000_000,
            "model": MODEL,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens},
        },
    )


def fails(status, message, type="invalid_request_error", code=None, param=None, **headers):
    error = {"message": message, "type": type, "code": code, "param": param}
    return Answer(
        status, {"error": error}, {name.replace("_", "-"): value for name, value in headers.items()}
    )


def plausible(request):
    """What the Anthropic stand-in answers to the same prompt."""
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema and '{"changes"' in request["messages"][0]["content"]:
        schema = {"properties": ["changes"]}
    answer = anthropic_standin.plausible({**request, "output_config": {"format": {"schema": schema}}})
    return says(answer.body["content"][-1]["text"])


def broken_message_rule(messages):
    """The first rule of Chat Completions that this list breaks, or None."""
    open_calls = []
    for message in messages:
        try:
            # The SDK's types hold iterables, which are checked only as they are read.
            for value in _MESSAGE.validate_python(message).values():
                list(value or ())
        except ValidationError as error:
            return str(error)
        if message["role"] == "tool":
            if message["tool_call_id"] not in open_calls:
                return "messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
            open_calls.remove(message["tool_call_id"])
            continue
        if open_calls:
            break
        open_calls = [call["id"] for call in message.get("tool_calls", ())]
        if not (message["content"] or open_calls) or any(len(call_id) > 40 for call_id in open_calls):
            return "a message is empty, or a tool call's id is too long"
    return "an assistant message with 'tool_calls' must be followed by tool messages" if open_calls else None


def _is_strict(schema):
    if isinstance(schema, list):
        return all(map(_is_strict, schema))
    if not isinstance(schema, dict):
        return True
    closed = schema.get("additionalProperties") is False and schema.get("required") == [
        *schema.get("properties", ())
    ]
    return (schema.get("type") != "object" or closed) and _is_strict(list(schema.values()))


class OpenAiStandIn(AnthropicStandIn):
    """`dialect` is openai, ollama, vllm or llama.cpp. All but the first have a `context`, in tokens."""

    def reset(self):
        super().reset()
        self.default, self.dialect, self.context = plausible, "ollama", 32_768

    def environment(self):
        return {
            "HOLDFAST_MODEL": f"openai:{MODEL}",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
        }

    def _answer(self, path, headers, request):
        self.requests.append(request)
        # A word or a sign to a token, which is about what real tokenizers make of English.
        tokens = sum(len(re.findall(r"\w+|\S", str(message["content"]))) for message in request["messages"])
        if refusal := self._refusal(path, headers, request, tokens):
            return refusal
        answer = self._script.popleft() if self._script else self.default
        answer = answer(request) if callable(answer) else answer
        usage = answer.body.get("usage") if isinstance(answer.body, dict) else None
        if not usage or usage.get("prompt_tokens") is not None:
            return answer
        read = min(tokens, self.context) if self.dialect == "ollama" else tokens
        return Answer(answer.status, {**answer.body, "usage": {**usage, "prompt_tokens": read}})

    def _refusal(self, path, headers, request, tokens):
        if path != "/v1/chat/completions":
            return fails(404, "File Not Found", "not_found_error", 404)
        if self.dialect == "openai" and headers.get("authorization") != f"Bearer {KEY}":
            return fails(401, "Incorrect API key provided: sk-abc***xyz.", code="invalid_api_key")
        if request["model"] != MODEL:
            return fails(404, f"The model `{request['model']}` does not exist.", code="model_not_found")
        if problem := broken_message_rule(request["messages"]):
            return fails(400, problem)
        if not _is_strict(request.get("response_format")):
            return fails(400, "Invalid schema for response_format", param="response_format")
        if self.dialect == "openai" and "max_tokens" in request:
            message = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."  # noqa: E501
            return fails(400, message, code="unsupported_parameter", param="max_tokens")
        if self.dialect == "llama.cpp" and tokens > self.context:
            message = f"request ({tokens} tokens) exceeds the available context size ({self.context} tokens)"
            return fails(400, message, "exceed_context_size_error", 400)
        if self.dialect == "vllm" and tokens + (asked := request.get("max_tokens", 0)) > self.context:
            message = f"This model's maximum context length is {self.context} tokens. However, you requested "
            message += f"{tokens + asked} tokens ({tokens} in the messages, {asked} in the completion)."
            return Answer(
                400, {"object": "error", "message": message, "type": "BadRequestError", "code": 400}
            )
        return None
