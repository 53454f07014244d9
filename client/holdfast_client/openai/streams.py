"""Rebuilds a completion or a response from the events of its stream."""

from collections import defaultdict

from holdfast_client.replies import Json


class StreamedCompletion:
    """Of several choices, the first."""

    def __init__(self) -> None:
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._calls: dict[object, Json] = {}

    def __call__(self, event: Json) -> Json | None:
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                self._add(choice.get("delta") or {})
                if choice.get("finish_reason") not in (None, "", "error"):
                    return {"choices": [{"message": self._message()}]}
        return None

    def _add(self, delta: Json) -> None:
        for field in ("content", "refusal"):
            if isinstance(delta.get(field), str):
                self._texts[field].append(delta[field])
        for piece in delta.get("tool_calls") or ():
            # Some servers send each call whole, and without its index.
            call = self._calls.setdefault(piece.get("index", piece.get("id")), {"type": "function"})
            call["id"] = call.get("id") or piece.get("id")
            kind = "custom" if piece.get("custom") else "function"
            for field, text in (piece.get(kind) or {}).items():
                called = call.setdefault(kind, {})
                call["type"], called[field] = kind, called.get(field, "") + (text or "")

    def _message(self) -> Json:
        texts = {field: "".join(pieces) for field, pieces in self._texts.items()}
        return {"role": "assistant", "content": None, **texts, "tool_calls": list(self._calls.values())}


def streamed_response(event: Json) -> Json | None:
    """The last event holds the whole response. One that ran out of tokens is `incomplete`, and still a reply."""
    return (
        event.get("response") if event.get("type") in ("response.completed", "response.incomplete") else None
    )
