"""A stand-in for the Messages API that streams, and binds each thinking block to all that came before it."""

import hashlib
import json
import uuid
from collections import deque

import anthropic
import httpx2

from tests.support.anthropic_standin import blocks_of, broken_message_rule


def uncached(messages):
    """The messages as the prompt cache sees them."""
    return [
        (message["role"], {name: value for name, value in block.items() if name != "cache_control"})
        for message in messages
        for block in blocks_of(message)
    ]


def signature(request, length):
    prefix = [request.get("system"), request.get("tools"), uncached(request["messages"][:length])]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def error(status, message, **more):
    body = {"type": "error", "error": {"type": "invalid_request_error", "message": message, **more}}
    return httpx2.Response(status, json=body, headers={"retry-after-ms": "1"})


class Model:
    """`script` holds the next replies: text, a list of blocks, or a status to fail with."""

    def __init__(self):
        self.requests = []
        self.script = deque()
        self.breaks_off = False
        # By a reply's id, the history that it ends. `requests` holds each with its thread's history put first.
        self.threads = {}

    def http_client(self):
        return httpx2.Client(transport=httpx2.MockTransport(self.answer))

    def client(self, **options):
        return anthropic.Anthropic(api_key="stand-in", http_client=self.http_client(), **options)

    def async_client(self):
        http_client = httpx2.AsyncClient(transport=httpx2.MockTransport(self.answer))
        return anthropic.AsyncAnthropic(api_key="stand-in", http_client=http_client)

    def last_prompt(self):
        return json.dumps(self.requests[-1]["messages"][-1])

    def answer(self, http_request):
        request = json.loads(http_request.content)
        if previous := request.get("thread", {}).get("previous_message_id"):
            if previous not in self.threads:
                return error(404, "No such thread", details={"error_code": "thread_not_found"})
            held = self.threads[previous]
            request = {**held, **request, "messages": held["messages"] + request["messages"]}
        self.requests.append(request)
        if http_request.url.path.endswith("count_tokens"):
            return httpx2.Response(200, json={"input_tokens": 1})
        if problem := broken_message_rule(request["messages"]) or self._unbound_thinking(request):
            return error(400, problem)
        said = self.script.popleft() if self.script else "Noted."
        if isinstance(said, int):
            return error(said, "Scripted failure")
        thinking = {"type": "thinking", "thinking": "Hm.", "signature": signature(request, None)}
        content = [thinking, *blocks_of({"content": said})]
        content = content if request["max_tokens"] else []
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "stop_reason": "tool_use" if "tool_use" in [block["type"] for block in content] else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        replied = [{"role": "assistant", "content": content}] if content else []
        self.threads[message["id"]] = {**request, "messages": request["messages"] + replied}
        if not request.get("stream"):
            return httpx2.Response(200, json={**message, "content": content})
        stream = Pieces(self._events(message, content))
        return httpx2.Response(200, stream=stream, headers={"content-type": "text/event-stream"})

    def _unbound_thinking(self, request):
        for index, message in enumerate(request["messages"]):
            for block in blocks_of(message):
                if block["type"] == "thinking" and block["signature"] != signature(request, index):
                    return "The thinking block is bound to a different conversation."
        return None

    def _events(self, message, content):
        yield {"type": "message_start", "message": {**message, "content": []}}
        for index, block in enumerate(content):
            empty, deltas = _split(block)
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        if self.breaks_off:
            yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
            return
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": {"output_tokens": 1},
        }
        yield {"type": "message_stop"}


def _split(block):
    if block["type"] == "tool_use":
        text = json.dumps(block["input"])
        return {"input": {}}, [
            {"type": "input_json_delta", "partial_json": part} for part in (text[:3], text[3:])
        ]
    field = block["type"]
    deltas = [{"type": f"{field}_delta", field: part} for part in (block[field][:2], block[field][2:])]
    if field == "text":
        return {"text": ""}, deltas
    signed = {"type": "signature_delta", "signature": block["signature"]}
    return {"thinking": "", "signature": ""}, [*deltas, signed]


class Pieces(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """Events cut into pieces that ignore the ends of lines and of characters."""

    def __init__(self, events):
        lines = (
            f"event: {event.get('type', 'message')}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n"
            for event in events
        )
        self.body = "".join(lines).encode()

    def __iter__(self):
        return (self.body[start : start + 7] for start in range(0, len(self.body), 7))

    async def __aiter__(self):
        for piece in self:
            yield piece
