"""One call to the model: what memory goes in with it, and what is captured from it.

A prompt cache and a thinking block are both bound to everything before them. So a block is appended to the
user's message, and on each later call it is put back in the same place, as the caller's history lacks it.
"""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import NamedTuple

from holdfast_client.anthropic import history
from holdfast_client.anthropic.backlog import Write, backlog
from holdfast_client.anthropic.recent import Recent
from holdfast_client.client import Holdfast, new_key
from holdfast_client.errors import HoldfastError
from holdfast_client.replies import Json, Message

log = logging.getLogger("holdfast")


class Binding(NamedTuple):
    api: Holdfast
    space: str
    conversation: str | None
    also: tuple[str, ...]
    profile: str


class Answered(NamedTuple):
    """How the request behind one reply differed from what the caller sent."""

    conversation: str
    block_index: int
    block: str
    thinking_dropped_before: int
    last_recall: str


class Recall(NamedTuple):
    key: str
    block: str
    reached: bool


# Shared by all wrapped clients, since an application makes one per request.
replies: Recent[Answered] = Recent(most_bytes=32 * 1024 * 1024)
last_recalls: Recent[str] = Recent(most_bytes=8 * 1024 * 1024)
recalls_by_call: Recent[Recall] = Recent(most_bytes=2 * 1024 * 1024)


class Turn:
    def __init__(self, binding: Binding, messages: list[Json]) -> None:
        self._binding = binding
        self._messages = messages
        self._links = [history.digest(binding.space, binding.conversation)]
        self._blocks: dict[int, str] = {}
        self._previous: Answered | None = None
        self._first_new = 0
        self.knows_every_reply = True
        self._read_history()
        previous = self._previous
        self._conversation = binding.conversation or (previous.conversation if previous else new_key())
        self._thinking_dropped_before = previous.thinking_dropped_before if previous else 0
        self._recall = Recall(previous.last_recall if previous else "", "", reached=True)
        self._prompt_index = self._find_prompt()

    def recall(self, call: str | None) -> None:
        """`call` is the same for each of the SDK's attempts at one request, which share one recall."""
        if self._prompt_index < 0:
            return
        known = recalls_by_call.get(call) if call else None
        self._recall = known or self._ask(history.text_of(self._messages[self._prompt_index]))
        if call:
            recalls_by_call.put(call, self._recall, sys.getsizeof(self._recall.block))
        self._blocks[self._prompt_index] = self._recall.block

    def messages(self) -> list[Json]:
        with_memory = history.with_blocks(self._messages, self._blocks)
        return history.without_thinking(with_memory, self._thinking_dropped_before)

    def drop_thinking(self) -> None:
        """The way on when earlier blocks cannot be put back, as after a restart."""
        log.warning("Holdfast no longer has this conversation's earlier blocks: its thinking is left out.")
        self._thinking_dropped_before = len(self._messages)

    def finish(self, content: list[Json]) -> None:
        reply = {"role": "assistant", "content": content}
        link = history.link(self._links[-1], reply)
        block, dropped = self._recall.block, self._thinking_dropped_before
        answered = Answered(self._conversation, self._prompt_index, block, dropped, self._recall.key)
        # The caller may keep the reply with its thinking or without.
        for key in {history.digest(link, history.signatures_of(reply)), history.digest(link, [])}:
            replies.put(key, answered, sys.getsizeof(block))
        said = zip([*self._links[1:], link], [*self._messages, reply], strict=True)
        self._capture(list(said)[self._first_new :])

    def _read_history(self) -> None:
        for index, message in enumerate(self._messages):
            self._links.append(history.link(self._links[-1], message))
            if message.get("role") != "assistant":
                continue
            answered = replies.get(history.digest(self._links[-1], history.signatures_of(message)))
            if answered:
                self._previous = answered
                self._blocks[answered.block_index] = answered.block
            else:
                self.knows_every_reply = False
            if answered or index < len(self._messages) - 1:  # An unknown last one is a prefill.
                self._first_new = index + 1

    def _find_prompt(self) -> int:
        """The index of the user's new words, or -1 when the call only carries tool results."""
        for index in reversed(range(self._first_new, len(self._messages))):
            message = self._messages[index]
            if message.get("role") == "user" and history.text_of(message).strip():
                return index
        return -1

    def _ask(self, prompt: str) -> Recall:
        api, space, _, also, profile = self._binding
        key, conversation, began = new_key(), self._conversation, datetime.now(UTC)
        try:
            if self._lacks_what_was_given():
                api.reset(space, conversation)
                spent = (datetime.now(UTC) - began).total_seconds()
                api = api.with_options(timeout=max(api.timeout - spent, 0.01))
            last_recalls.put(history.digest(space, conversation), key)
            recalled = api.recall(
                space, prompt, profile=profile, also=also, conversation=conversation, key=key
            )
        except HoldfastError as error:
            log.warning("This turn goes on without memory from %s. %s", space, error)
            if error.may_clear:
                self._owe_receipt(key, began)
            return Recall(key, "", reached=not error.is_outage)
        if recalled.failed:
            log.warning(
                "This turn goes on without memory from %s. The search ended in %s.", space, recalled.outcome
            )
        return Recall(key, recalled.block, reached=True)

    def _lacks_what_was_given(self) -> bool:
        """True for a trimmed or regenerated history, and after a call that failed with a block in it."""
        if self._previous is None:
            return self._binding.conversation is not None
        return last_recalls.get(history.digest(self._binding.space, self._conversation)) != self._recall.key

    def _owe_receipt(self, key: str, at: datetime) -> None:
        space, conversation = self._binding.space, self._conversation

        def report(api: Holdfast) -> None:
            api.report_missed_turn(space, at=at, key=key, conversation=conversation)

        backlog.keep(Write(self._binding.api, report, f"a receipt for {space}"))

    def _capture(self, said: list[tuple[str, Json]]) -> None:
        space, conversation, now = self._binding.space, self._conversation, datetime.now(UTC).isoformat()
        messages = [
            Message(id=link, role=message["role"], content=message["content"], at=now)
            for link, message in said
            if message.get("role") in ("user", "assistant") and message.get("content")
        ]
        if not messages:
            return
        frozen = json.dumps(messages)  # It may wait, while the caller goes on changing its history.
        write = Write(
            self._binding.api,
            lambda api: api.capture(space, conversation, json.loads(frozen)),
            f"a turn for {space}",
            len(frozen),
        )
        if self._recall.reached:
            backlog.send(write)
        else:
            backlog.keep(write)  # One turn does not wait twice for a server that is down.
