"""A stand-in for OpenAI's Chat Completions and Responses APIs that streams, and holds conversations."""

import json
import uuid
from collections import deque

import httpx2
import openai

from tests.agents.model import Pieces, error
from tests.support.openai_standin import broken_message_rule

USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


class OpenAiModel:
    """`script` holds the next replies: text, a tool's (name, arguments), or a status to fail with.

    `seen` holds, for each request, all that the model read, with what the provider had kept.
    """

    def __init__(self):
        self.seen, self.script, self.held = [], deque(), {}
        self.breaks_off = False

    def http_client(self, kind=httpx2.Client):
        return kind(transport=httpx2.MockTransport(self.answer))

    def client(self, **options):
        return openai.OpenAI(api_key="stand-in", http_client=self.http_client(), **options)

    def async_client(self):
        return openai.AsyncOpenAI(api_key="stand-in", http_client=self.http_client(httpx2.AsyncClient))

    def answer(self, http_request):
        request = json.loads(http_request.content)
        if http_request.url.path.endswith("/embeddings"):
            return httpx2.Response(200, json={"data": [{"embedding": [0.5]}]})
        is_chat = http_request.url.path.endswith("/chat/completions")
        self.seen.append(request["messages"] if is_chat else self._with_what_is_held(request))
        if problem := (broken_message_rule if is_chat else _broken_item_rule)(self.seen[-1]):
            return error(400, problem)
        said = self.script.popleft() if self.script else "Noted."
        if isinstance(said, int):
            return error(said, "Scripted failure")
        body, events = _completion(said) if is_chat else self._response(request, said)
        if not request.get("stream"):
            return httpx2.Response(200, json=body)
        events = [*events[:-1], {"error": {"message": "Overloaded"}}] if self.breaks_off else events
        return httpx2.Response(200, stream=Pieces(events), headers={"content-type": "text/event-stream"})

    def _with_what_is_held(self, request):
        given = request["input"]
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        return self.held.get(request.get("conversation") or request.get("previous_response_id"), []) + items

    def _response(self, request, said):
        item = {"id": f"item_{uuid.uuid4().hex}", "status": "completed"}
        if isinstance(said, str):
            text = {"type": "output_text", "text": said, "annotations": []}
            item |= {"type": "message", "role": "assistant", "content": [text]}
        else:
            call = {"name": said[0], "arguments": json.dumps(said[1])}
            item |= {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex[:8]}", **call}
        output = [{"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": []}, item]
        body = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "created_at": 1, "model": "small"}
        self.held[request.get("conversation") or body["id"]] = self.seen[-1] + output
        started = {"type": "response.created", "response": body | {"status": "in_progress", "output": []}}
        body |= {"status": "completed", "output": output}
        return body, [started, {"type": "response.completed", "response": body}]


def _broken_item_rule(items):
    for item in items:
        parts = item["content"] if item.get("role") == "user" and isinstance(item["content"], list) else ()
        if any(not part["type"].startswith("input_") for part in parts):
            return "A user's part must be of type input_text, input_image or input_file."
    return None


def _completion(said):
    if isinstance(said, str):
        message, reason = {"content": said}, "stop"
        deltas = [{"content": said[:2]}, {"content": said[2:]}]
    else:
        call, arguments = {"id": f"call_{uuid.uuid4().hex[:8]}", "type": "function"}, json.dumps(said[1])
        whole = call | {"function": {"name": said[0], "arguments": arguments}}
        message, reason = {"content": None, "tool_calls": [whole]}, "tool_calls"
        first = call | {"function": {"name": said[0], "arguments": arguments[:3]}}
        deltas = [
            {"tool_calls": [{"index": 0, **piece}]}
            for piece in (first, {"function": {"arguments": arguments[3:]}})
        ]
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": "small"}
    choice = {
        "index": 0,
        "message": {"role": "assistant", "refusal": None, **message},
        "finish_reason": reason,
    }
    chunks = [{"delta": delta, "finish_reason": None} for delta in ({"role": "assistant"}, *deltas)]
    chunks.append({"delta": {}, "finish_reason": reason})
    events = [
        head | {"object": "chat.completion.chunk", "choices": [{"index": 0, **chunk}]} for chunk in chunks
    ]
    return head | {"object": "chat.completion", "choices": [choice], "usage": USAGE}, events
