"""A turn's recall, which keeps the server's idea of what a conversation holds true to what is sent."""

import logging
import time
from datetime import UTC, datetime
from typing import NamedTuple

from holdfast_client.calls import new_key
from holdfast_client.client import Holdfast
from holdfast_client.errors import HoldfastError
from holdfast_client.wrapping.backlog import Write, backlog
from holdfast_client.wrapping.binding import Binding
from holdfast_client.wrapping.messages import digest
from holdfast_client.wrapping.recent import Recent

log = logging.getLogger("holdfast")

# For `holds_until`: a history that holds none of the blocks that its conversation was given, or all of them.
NOTHING = 0.0
EVERYTHING = float("inf")


class Recall(NamedTuple):
    block: str
    # The history that ends with this recall holds all that its conversation was given until then.
    holds_until: float
    reached: bool = True


class _Latest(NamedTuple):
    at: float
    key: str = ""
    # Names the prompt, for as long as the model has not answered it.
    unanswered: str = ""


latest: Recent[_Latest] = Recent(most_bytes=8 * 1024 * 1024)


def recall(binding: Binding, conversation: str, query: str, prompt: str, holds_until: float) -> Recall:
    """`prompt` names the history that ends with `query`. Never raises: a turn goes on without memory."""
    api, space, _, also, profile = binding
    name, began = digest(space, conversation), time.time()
    last = latest.get(name)
    # Under the same key, the server takes back what it gave to a call that failed.
    again = last.key if last and last.unanswered == prompt else ""
    key = again or new_key()
    # A history that was trimmed or regenerated lacks blocks that the server counts as given.
    lacks_blocks = not again and (holds_until == NOTHING or bool(last and last.at > holds_until))
    try:
        if lacks_blocks:
            api.reset(space, conversation)
            lacks_blocks = False
            api = api.with_options(timeout=max(api.timeout - (time.time() - began), 0.01))
        latest.put(name, _Latest(began))
        recalled = api.recall(space, query, profile=profile, also=also, conversation=conversation, key=key)
    except HoldfastError as error:
        go_without(binding, conversation, key, began, error)
        return Recall("", NOTHING if lacks_blocks else began, reached=not error.is_outage)
    latest.put(name, _Latest(began, key, prompt))
    if recalled.failed:
        log.warning(
            "This turn goes on without memory from %s. The search ended in %s.", space, recalled.outcome
        )
    return Recall(recalled.block, began)


def mark_answered(space: str, conversation: str, answered: Recall) -> None:
    name = digest(space, conversation)
    if (last := latest.get(name)) and last.at == answered.holds_until:
        latest.put(name, _Latest(last.at))


def go_without(binding: Binding, conversation: str | None, key: str, at: float, error: HoldfastError) -> None:
    """Say that a turn gets no memory, and owe the server its receipt."""

    def report(api: Holdfast) -> None:
        moment = datetime.fromtimestamp(at, UTC)
        api.report_missed_turn(binding.space, at=moment, key=key, conversation=conversation)

    log.warning("This turn goes on without memory from %s. %s", binding.space, error)
    if error.may_clear:
        backlog.keep(Write(binding.api, report, f"a receipt for {binding.space}"))
