"""One call to a model: what memory goes in with it, and what is captured from it.

A prompt cache and a thinking block are both bound to everything before them. So a block is appended to the
user's message, and on each later call it is put back in the same place, as the caller's history lacks it.
A history is known by its links: each message's link is a hash of the message and of the link before it.
"""

import json
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from holdfast_client.calls import new_key
from holdfast_client.replies import Json
from holdfast_client.wrapping import recalls
from holdfast_client.wrapping.backlog import Write, backlog
from holdfast_client.wrapping.binding import Binding
from holdfast_client.wrapping.messages import digest, text_of, with_text
from holdfast_client.wrapping.recalls import EVERYTHING, NOTHING, Recall
from holdfast_client.wrapping.recent import Recent


class Answered(NamedTuple):
    """How the request behind one reply differed from what the caller sent."""

    conversation: str
    # The links of the message that got the block, and of the reply.
    prompt: str
    link: str
    block: str
    holds_until: float
    thinking_dropped_before: int = 0


# Shared by all wrapped clients, since an application makes one per request.
replies: Recent[Answered] = Recent(most_bytes=32 * 1024 * 1024)


class Turn(ABC):
    """A subclass says how to read the messages of one API."""

    def __init__(
        self,
        binding: Binding,
        messages: list[Json],
        *,
        continues: str | None = None,
        warms_cache: bool = False,
        saved: Mapping[str, Answered] | None = None,
    ) -> None:
        """`continues` names a history that the provider holds, of which `messages` are only the new ones.

        A call that only `warms_cache` gets the earlier blocks, and is neither recalled for nor captured.
        `saved` is what `answered` held after an earlier turn, perhaps in another process.
        """
        self._binding, self._messages, self._warms_cache = binding, messages, warms_cache
        self._root = digest(binding.space, binding.conversation)
        self.answered: dict[str, Answered] = {}
        self.knows_every_reply = True
        self._previous = replies.get(digest(self._root, continues)) if continues else None
        if self._previous:
            start, holds_until = self._previous.link, self._previous.holds_until
        elif continues:
            start, holds_until = new_key(), EVERYTHING  # The provider has kept the earlier blocks.
        else:
            start, holds_until = self._root, NOTHING
        self._links = self._chain(start, messages)
        self._recall = Recall("", holds_until)
        self._first_new = 0
        self._read_history(saved or {})
        known = binding.conversation or (self._previous.conversation if self._previous else None)
        self._conversation = known or new_key()
        if not known:
            self._recall = Recall("", time.time())  # Nothing was given under a new name.
        self._prompt_index = -1 if warms_cache else self._find_prompt()
        self._prompt = self._links[self._prompt_index + 1] if self._prompt_index >= 0 else ""
        self.thinking_dropped_before = self._previous.thinking_dropped_before if self._previous else 0

    @abstractmethod
    def identity(self, message: Json) -> object | None:
        """What stays the same in a message as callers keep it. None for what is no part of the conversation."""

    def is_reply(self, message: Json) -> bool:
        return message.get("role") == "assistant"

    def is_users(self, message: Json) -> bool:
        return message.get("role") == "user"

    def with_block(self, message: Json, block: str) -> Json:
        return {**message, "content": with_text(message["content"], block)}

    def marks(self, message: Json) -> list[object]:
        """What tells two replies with the same words apart, if the caller has kept it."""
        return []

    def captured(self, message: Json, link: str) -> Json | None:
        return {**message, "id": link}

    def recall(self) -> None:
        if self._prompt:
            query, holds_until = text_of(self._messages[self._prompt_index]), self._recall.holds_until
            self._recall = recalls.recall(self._binding, self._conversation, query, self._prompt, holds_until)

    def messages(self) -> list[Json]:
        """The caller's messages with their blocks. Those without one are the caller's own objects."""
        blocks = {each.prompt: each.block for each in self.answered.values()}
        blocks[self._prompt] = self._recall.block
        return [
            self.with_block(message, blocks[link]) if blocks.get(link) and self.is_users(message) else message
            for link, message in zip(self._links[1:], self._messages, strict=True)
        ]

    def finish(
        self, reply: list[Json], names: Iterable[str | None] = (), also_kept_as: list[Json] | None = None
    ) -> None:
        """Capture the turn. A later one `continues` it by one of the `names`, or has its reply in its history."""
        links = self._chain(self._links[-1], reply)
        block, holds_until, reached = self._recall
        answered = Answered(
            self._conversation, self._prompt, links[-1], block, holds_until, self.thinking_dropped_before
        )
        keys = {digest(self._root, name) for name in names if name}
        for form in filter(None, (reply, also_kept_as)):
            link = self._chain(self._links[-1], form)[-1]
            if link != self._links[-1]:
                own = {digest(link, self.marks(form[-1])), digest(link, [])}
                self.answered |= dict.fromkeys(own, answered)
                keys |= own
        for key in keys:
            replies.put(key, answered, sys.getsizeof(block))
        if not self._warms_cache:
            recalls.mark_answered(self._binding.space, self._conversation, self._recall)
            said = list(zip([*self._links[1:], *links[1:]], [*self._messages, *reply], strict=True))
            self._capture(said[self._first_new :], reached)

    def _chain(self, start: str, messages: list[Json]) -> list[str]:
        links = [start]
        for identity in map(self.identity, messages):
            links.append(links[-1] if identity is None else digest(links[-1], identity))
        return links

    def _read_history(self, saved: Mapping[str, Answered]) -> None:
        last = len(self._messages) - 1
        for index, message in enumerate(self._messages):
            if self.is_users(message) or self._links[index + 1] == self._links[index]:
                continue
            key = digest(self._links[index + 1], self.marks(message))
            if answered := saved.get(key) or replies.get(key):
                self._previous = self.answered[key] = answered
                self._recall, self._first_new = Recall("", answered.holds_until), index + 1
            elif self.is_reply(message):
                self.knows_every_reply = False
                if index < last:  # An unknown last one is a prefill.
                    # Another process answered, and the block that it was given is not here.
                    self._recall, self._first_new = Recall("", NOTHING), index + 1

    def _find_prompt(self) -> int:
        """The index of the user's new words, or -1 when the call only carries tool results."""
        for index in reversed(range(self._first_new, len(self._messages))):
            message = self._messages[index]
            if self.is_users(message) and text_of(message).strip():
                return index
        return -1

    def _capture(self, said: list[tuple[str, Json]], reached: bool) -> None:
        space, conversation, now = self._binding.space, self._conversation, datetime.now(UTC).isoformat()
        kept = (self.captured(message, link) for link, message in said if self.identity(message) is not None)
        messages = [{**message, "at": now} for message in kept if message]
        if not messages:
            return
        # It may wait, while the caller goes on changing its history.
        frozen = json.dumps(messages, default=str)
        write = Write(
            self._binding.api,
            lambda api: api.capture(space, conversation, json.loads(frozen)),
            f"a turn for {space}",
            len(frozen),
        )
        if reached:
            backlog.send(write)
        else:
            backlog.keep(write)  # One turn does not wait twice for a server that is down.
