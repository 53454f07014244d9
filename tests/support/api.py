"""The API through Django's test client, in the test's own process."""

import json

from django.test import Client

from memory.credentials import create_token


class Api:
    """`call` gives the response; the other methods insist on 200 and give the JSON."""

    def __init__(self, prefix="", read_only=False, **rights):
        self.token = create_token("test", prefix, read_only, **rights)[1]
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def call(self, method, path, body=None, **headers):
        data = body if isinstance(body, bytes) else "" if body is None else json.dumps(body, default=str)
        return self.client.generic(method, f"/api/v1/{path}", data, "application/json", headers=headers)

    def _ok(self, method, path, body=None):
        reply = self.call(method, path, body)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def get(self, path):
        return self._ok("GET", path)

    def delete(self, path):
        return self._ok("DELETE", path)

    def post(self, path, **body):
        return self._ok("POST", path, body)

    def patch(self, path, **body):
        return self._ok("PATCH", path, body)

    def remember(self, text, space="s", lane="chat", **fields):
        return self.post("remember", space=space, lane=lane, text=text, **fields)

    def capture(self, *messages, space="s", lane="chat", conversation="c", **fields):
        """A string is a user's message."""
        messages = [{"role": "user", "content": sent} if isinstance(sent, str) else sent for sent in messages]
        return self.post(
            "capture", space=space, lane=lane, conversation=conversation, messages=messages, **fields
        )

    def flush(self, space="s"):
        return self.post("flush", space=space, wait=True)

    def recall(self, query, space="s", lane="chat", **fields):
        return self.post("recall", space=space, lane=lane, query=query, **fields)

    def memories(self, space="s"):
        """Current ones, in the order in which they were stored."""
        return self.get(f"memories?space={space}&limit=1000")["items"][::-1]

    def texts(self, space="s"):
        return [memory["text"] for memory in self.memories(space)]
