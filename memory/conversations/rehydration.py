"""A stored conversation as a list that a model's API accepts, within a budget of characters."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

from django.db.models import QuerySet

from memory.conversations.openai_shapes import ApiMessage, as_chat_completions, as_responses_input
from memory.conversations.turns import ApiTurn, Block, as_messages, clean_turn, result_text, text_block
from memory.errors import Invalid
from memory.models import Conversation, Message
from memory.predicates.limits import SMALLEST_HISTORY_BUDGET

ELLIPSIS = "…"
ROWS_READ = 100

ApiFormat = Literal["anthropic", "openai", "openai-responses"]
_RESPELLINGS: dict[ApiFormat, Callable[[list[ApiMessage]], list[ApiMessage]]] = {
    "anthropic": list,
    "openai": as_chat_completions,
    "openai-responses": as_responses_input,
}


def rehydrate(
    conversation: Conversation, budget: int | None = None, api: ApiFormat = "anthropic"
) -> list[dict[str, Any]]:
    """The budget is in characters, and counts the whole list as JSON."""
    if budget is not None and budget < SMALLEST_HISTORY_BUDGET:
        raise Invalid("budget", f"must be at least {SMALLEST_HISTORY_BUDGET} characters")
    return fit(
        turns_of(conversation) if budget is None else _turns_within_reach(conversation, budget), budget, api
    )


def turns_of(conversation: Conversation) -> list[ApiTurn]:
    return list(_cleaned(_messages_of(conversation)))


def _turns_within_reach(conversation: Conversation, budget: int) -> list[ApiTurn]:
    """The first turn, and of the latest a few more than can fit, so that a long history costs no more."""
    messages = _messages_of(conversation)
    latest: list[ApiTurn] = []
    said = 0
    for turn in _cleaned(messages.reverse().iterator(ROWS_READ)):
        if said > budget:
            return [next(_cleaned(messages.iterator(ROWS_READ))), *reversed(latest)]
        latest.append(turn)
        # Text is never dropped to make room for an earlier turn, and no shape writes it shorter.
        said += len(turn.text)
    return latest[::-1]


def _messages_of(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(erased=False).order_by("position")


def _cleaned(messages: Iterable[Message]) -> Iterator[ApiTurn]:
    return (turn for message in messages if (turn := clean_turn(message.role, message.content)))


def size_of(messages: list[dict[str, Any]]) -> int:
    """What a budget counts: the whole list as JSON, so the text in it is always less."""
    return len(json.dumps(messages, ensure_ascii=False))


def fit(turns: list[ApiTurn], budget: int | None, api: ApiFormat = "anthropic") -> list[dict[str, Any]]:
    def listed(some: list[ApiTurn]) -> list[ApiMessage]:
        return _RESPELLINGS[api](as_messages(some))

    whole = listed(turns)
    if budget is None or size_of(whole) <= budget:
        return whole

    def fits(candidate: list[ApiTurn]) -> bool:
        return size_of(listed(candidate)) <= budget

    opening: list[ApiTurn] = []
    rest = [_lighter(turn, budget // 4) for turn in turns]
    if rest[0].role == "assistant" and rest[0].text:
        first = rest.pop(0)
        share = max(budget // 2, SMALLEST_HISTORY_BUDGET // 2 + 20) if rest else budget
        opening = _clipped(first, lambda turn: size_of(listed([turn])) <= share)
        # Its calls stay in the rest, where they are kept or dropped together with their results.
        rest.insert(0, ApiTurn("assistant", [block for block in first.blocks if block["type"] != "text"]))

    start = bisect_left(range(len(rest)), True, key=lambda index: fits(opening + rest[index:]))
    kept = rest[start:]
    earlier = next((turn for turn in reversed(rest[:start]) if turn.text), None)
    partial = _clipped(earlier, lambda turn: fits([*opening, turn, *kept])) if earlier else []
    return listed(opening + partial + kept)


def _clipped(turn: ApiTurn, fits: Callable[[ApiTurn], bool]) -> list[ApiTurn]:
    """As much of the turn's text as fits, as a list of one turn or none."""
    text = turn.text.strip()

    def shortened(length: int) -> ApiTurn:
        return ApiTurn(turn.role, [text_block(_clip(text, length))])

    if fits(shortened(len(text))):
        return [shortened(len(text))]
    length = bisect_left(range(1, len(text)), True, key=lambda length: not fits(shortened(length)))
    return [shortened(length)] if length else []


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + ELLIPSIS


def _lighter(turn: ApiTurn, allowance: int) -> ApiTurn:
    """One huge tool result or picture must not push out everything that was said before it."""
    return ApiTurn(turn.role, [_lighter_block(block, allowance) for block in turn.blocks])


def _lighter_block(block: Block, allowance: int) -> Block:
    if block["type"] in ("text", "tool_use") or size_of([block]) <= allowance:
        return block
    if block["type"] != "tool_result":
        return text_block(f"[{block['type']}]")
    content = result_text(block)
    return {**block, "content": _clip(content, allowance)} if content else block
