"""A loopback server that speaks the Anthropic Messages protocol and refuses what the real API refuses."""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "claude-haiku-5-5"
KEY = "stand-in-key"
FIELDS = {"model", "max_tokens", "messages", "system", "output_config", "metadata", "stop_sequences", "tools"}
UNSUPPORTED_IN_SCHEMAS = {"oneOf", "minimum", "maximum", "minLength", "maxLength", "maxItems"}


@dataclass
class Answer:
    status: int
    body: dict
    headers: dict = field(default_factory=dict)


def says(content, stop_reason="end_turn", input_tokens=100, output_tokens=20):
    """A 200 reply. Anything but a string is sent as JSON text."""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    return Answer(
        200,
        {
            "id": "msg_standin",
            "type": "message",
            "role": "assistant",
            "model": MODEL,
            # Real models may think first, so content[0] need not be text.
            "content": [
                {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"},
                {"type": "text", "text": text},
            ],
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": {"input_tokens": input_tokens, "output_tokens": output_tokens},
        },
    )


def fails(status, error_type, message, retry_after=None, error_code=None):
    error = {"type": error_type, "message": message}
    if error_code:
        error["details"] = {"error_code": error_code}
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return Answer(status, {"type": "error", "error": error}, headers)


def blocks_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prompt_of(request):
    """The JSON document that Holdfast sends as the user's turn of a structured request."""
    return json.loads(blocks_of(request["messages"][-1])[0]["text"])


def asks_for(request):
    """The first field of the requested schema (changes, summary, digest, answer), or "chat"."""
    schema = request.get("output_config", {}).get("format", {}).get("schema")
    return next(iter(schema["properties"])) if schema else "chat"


def change(text, cites, action="add", **fields):
    """One entry of an extraction answer."""
    blank = {"memory_id": None, "date": None, "category": "other", "entities": [], "relations": []}
    return {"action": action, "text": text, "cites": cites, "questions": [], **blank, **fields}


def plausible(request):
    """Answers any of Holdfast's prompts: each user message comes back as one fact."""
    wanted = asks_for(request)
    if wanted == "chat":
        return says("This is the stand-in's reply.")
    prompt = prompt_of(request)
    if wanted == "changes":
        said = [message for message in prompt["messages"] if message["role"] == "user"]
        return says({"changes": [change(f"The user said: {m['text'][:300]}", [m["n"]]) for m in said]})
    if wanted == "summary":
        return says({"summary": f"In plain words: {prompt['memory']['text']}"})
    ids = [memory["id"] for memory in prompt["memories"]]
    if wanted == "digest":
        return says({"digest": f"A digest of {prompt['entity']}.", "sources": ids})
    return says({"answer": f"The stand-in's synthesis [#{ids[0]}]."})


def broken_message_rule(messages):
    """The first rule of the Messages API that this list breaks, or None."""
    if not messages or messages[0]["role"] != "user":
        return "messages: the first message must use the user role"
    if messages[-1]["role"] == "assistant":
        return "This model does not support assistant message prefill"
    turns = []
    for message in messages:
        if set(message) != {"role", "content"} or message["role"] not in ("user", "assistant"):
            return "messages: unexpected role or field"
        if not message["content"]:
            return "messages: all messages must have non-empty content"
        if turns and turns[-1][0] == message["role"]:
            turns[-1][1].extend(blocks_of(message))
        else:
            turns.append((message["role"], list(blocks_of(message))))
    open_calls, every_call = [], []
    for role, blocks in turns:
        for block in blocks:
            if problem := _broken_block_rule(role, block):
                return problem
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(results) != sorted(open_calls):
            return "each tool_use must have one tool_result in the next message, and the reverse"
        if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            return "tool_result blocks must come first"
        open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        every_call += open_calls
    return "tool_use ids must be unique" if len(set(every_call)) < len(every_call) else None


def _broken_block_rule(role, block):
    kind = block.get("type")
    if kind == "text":
        return None if block["text"].strip() else "text content blocks must contain non-whitespace text"
    if kind == "thinking":
        return None if role == "assistant" and block.get("signature") else "Invalid signature in thinking"
    if kind == "tool_use":
        named = re.fullmatch(r"[\w-]+", block["id"], re.ASCII) and block["name"]
        return None if role == "assistant" and named and isinstance(block["input"], dict) else "bad tool_use"
    if kind == "tool_result":
        inner = block.get("content", "")
        if block.get("is_error") and not inner:
            return "tool_result content cannot be empty if is_error is true"
        problems = [] if isinstance(inner, str) else [_broken_block_rule(role, part) for part in inner]
        return next(filter(None, problems), None) if role == "user" else "tool_result in an assistant turn"
    if kind in ("image", "document"):
        return None if role == "user" and block.get("source") else f"bad {kind}"
    return None if kind == "redacted_thinking" else f"unknown block type {kind}"


def _broken_schema_rule(schema):
    if isinstance(schema, list):
        return next(filter(None, map(_broken_schema_rule, schema)), None)
    if not isinstance(schema, dict):
        return None
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        return "schema: additionalProperties must be false"
    if unsupported := UNSUPPORTED_IN_SCHEMAS & set(schema):
        return f"schema: {sorted(unsupported)} is not supported"
    return _broken_schema_rule(list(schema.values()))


def _refusal(path, headers, request):
    if path.split("?")[0] != "/v1/messages":
        return fails(404, "not_found_error", "Not found")
    if KEY not in (headers.get("x-api-key"), headers.get("authorization", "").removeprefix("Bearer ")):
        return fails(401, "authentication_error", "invalid x-api-key")
    if request.get("model") != MODEL:
        return fails(404, "not_found_error", f"model: {request.get('model')}")
    problem = (
        (not headers.get("anthropic-version") and "anthropic-version: header is required")
        or (set(request) - FIELDS and f"{sorted(set(request) - FIELDS)}: Extra inputs are not permitted")
        or (not request.get("max_tokens") and "max_tokens: Field required")
        or broken_message_rule(request.get("messages"))
        or _broken_schema_rule(request.get("output_config"))
    )
    return fails(400, "invalid_request_error", problem) if problem else None


class AnthropicStandIn:
    def __init__(self):
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def reset(self):
        self.requests = []
        self.default = plausible
        self._script = deque()

    def script(self, *answers):
        """Queue answers, or functions from a request to an answer. After them, `default` answers."""
        self._script.extend(answers)

    def environment(self):
        return {
            "HOLDFAST_MODEL": f"anthropic:{MODEL}",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
        }

    def _answer(self, path, headers, request):
        self.requests.append(request)
        if refusal := _refusal(path, headers, request):
            return refusal
        answer = self._script.popleft() if self._script else self.default
        return answer(request) if callable(answer) else answer

    def _handler(self):
        standin = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                answer = standin._answer(self.path, self.headers, request)
                body = json.dumps(answer.body).encode()
                headers = {"content-type": "application/json", "content-length": len(body), **answer.headers}
                try:
                    self.send_response(answer.status)
                    for name, value in headers.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)
                except ConnectionError:
                    pass  # The client timed out, as some tests intend.

            def log_message(self, *arguments):
                pass

        return Handler
