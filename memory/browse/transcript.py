"""A page of a conversation, ready to be read: its messages, their blocks, and what each gave to memory."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from memory.models import Conversation, Memory, Message, Refusal, Source, State

MESSAGES_PER_PAGE = 100
FOLDED_LENGTH = 20_000


@dataclass(frozen=True)
class Part:
    """With a title, it is shown folded."""

    text: str
    title: str = ""
    left_out: int = 0


@dataclass(frozen=True)
class ShownMessage:
    message: Message
    parts: list[Part]
    memories: list[Memory]
    refused: str

    @property
    def is_machinery(self) -> bool:
        """Only tool calls, results or thinking."""
        return bool(self.parts) and all(part.title for part in self.parts)


@dataclass(frozen=True)
class TranscriptPage:
    said: list[ShownMessage]
    earlier: int | None
    later: int | None


def around(conversation: Conversation, position: int) -> TranscriptPage:
    start = max(min(position, conversation.message_count - 1), 0) // MESSAGES_PER_PAGE * MESSAGES_PER_PAGE
    end = start + MESSAGES_PER_PAGE
    messages = list(conversation.messages.filter(position__gte=start, position__lt=end).order_by("position"))
    memories = _memories_of(messages)
    refused = dict(Refusal.objects.filter(message__in=messages).values_list("message_id", "cause"))
    return TranscriptPage(
        [
            ShownMessage(message, _parts(message), memories[message.id], refused.get(message.id, ""))
            for message in messages
        ],
        earlier=start - MESSAGES_PER_PAGE if start else None,
        later=end if end < conversation.message_count else None,
    )


def _memories_of(messages: list[Message]) -> dict[int | None, list[Memory]]:
    given: dict[int | None, list[Memory]] = defaultdict(list)
    sources = Source.objects.filter(message__in=messages).exclude(memory__state=State.ERASED)
    for source in sources.select_related("memory").order_by("memory_id"):
        if source.memory not in given[source.message_id]:
            given[source.message_id].append(source.memory)
    for quote in Memory.objects.filter(message__in=messages).exclude(state=State.ERASED).order_by("part"):
        given[quote.message_id].append(quote)
    return given


def _parts(message: Message) -> list[Part]:
    if message.blocks is None:
        return [Part(message.text)] if message.text else []
    return [_part(block) for block in message.blocks]


def _part(block: dict[str, Any]) -> Part:
    match block:
        case {"type": "text", "text": str(text)}:
            return Part(text)
        case {"type": "thinking", "thinking": thought}:
            return _folded("Thinking", thought)
        case {"type": "tool_use" | "server_tool_use", "name": name}:
            return _folded(f"Tool call: {name}", block.get("input"))
        case {"type": "tool_result"}:
            return _folded("Tool error" if block.get("is_error") else "Tool result", block.get("content", ""))
        case _:
            return _folded(str(block.get("type", "block")).replace("_", " ").capitalize(), block)


def _folded(title: str, content: object) -> Part:
    text = content if isinstance(content, str) else json.dumps(content, indent=2, ensure_ascii=False)
    return Part(text[:FOLDED_LENGTH], title, left_out=max(len(text) - FOLDED_LENGTH, 0))
