"""Memory for a LangChain agent: recall before each model call that has new words, capture after it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.messages import BaseMessage
from langgraph.runtime import Runtime
from langgraph.types import Command

from holdfast_client.replies import Json
from holdfast_client.wrapping.binding import Binding, Server, bind, in_thread
from holdfast_client.wrapping.messages import words_of
from holdfast_client.wrapping.turns import Answered, Turn

__all__ = ["MemoryMiddleware"]

ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}


class MemoryState(AgentState[Any]):
    # What earlier turns were given, so that any process can put their blocks back.
    holdfast_turns: NotRequired[Annotated[dict[str, list[Any]], PrivateStateAttr]]


class MemoryMiddleware(AgentMiddleware[MemoryState, Any, Any]):
    """Gives an agent the memory of `space`: a name, or a function that reads one from the run's `Runtime`.

    The conversation is the run's `thread_id`. `deadline` is the most seconds that a turn waits for memory.
    After it the call goes on without, and a warning is logged to the `holdfast` logger.
    """

    state_schema = MemoryState

    def __init__(
        self,
        space: str | Callable[[Runtime[Any]], str],
        *,
        also: Sequence[str] = (),
        lane: str = "langchain",
        profile: str | None = None,
        deadline: float = 2.0,
        server: Server = None,
    ) -> None:
        self._space = space
        self._options = also, lane, profile, deadline, server

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        turn = _AgentTurn(self._binding(request.runtime), request)
        turn.recall()
        return turn.take(handler(turn.request()))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        turn = _AgentTurn(self._binding(request.runtime), request)
        await in_thread(turn.recall)
        return await in_thread(turn.take, await handler(turn.request()))

    def _binding(self, runtime: Runtime[Any]) -> Binding:
        space = self._space if isinstance(self._space, str) else self._space(runtime)
        thread = runtime.execution_info and runtime.execution_info.thread_id
        return bind(space, str(thread) if thread else None, *self._options)


class _AgentTurn(Turn):
    def __init__(self, binding: Binding, request: ModelRequest[Any]) -> None:
        self._request = request
        saved: Any = request.state.get("holdfast_turns") or {}
        earlier = {key: Answered(*fields) for key, fields in saved.items()}
        super().__init__(binding, [*map(_dumped, request.messages)], saved=earlier)

    def identity(self, message: Json) -> object | None:
        """Without its id, which is made anew on each run for a history that the caller keeps as dicts."""
        calls = [call["id"] for call in message.get("tool_calls", ())]
        role = _role(message)
        return role and (role, message["tool_call_id"] if role == "tool" else words_of(message), calls)

    def is_reply(self, message: Json) -> bool:
        return _role(message) == "assistant"

    def is_users(self, message: Json) -> bool:
        return _role(message) == "user"

    def captured(self, message: Json, link: str) -> Json | None:
        return super().captured(message, message.get("id") or link)

    def request(self) -> ModelRequest[Any]:
        """The agent's own messages stay as they are, so no block shows in its output."""
        pairs = zip(self._request.messages, self.messages(), strict=True)
        return self._request.override(
            messages=[own.model_copy(update={"content": sent["content"]}) for own, sent in pairs]
        )

    def take(self, response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
        self.finish([*map(_dumped, response.result)])
        turns = {key: list(answered) for key, answered in self.answered.items()}
        return ExtendedModelResponse(response, Command(update={"holdfast_turns": turns}))


def _dumped(message: BaseMessage) -> Json:
    return message.model_dump(exclude={"artifact"})


def _role(message: Json) -> str | None:
    if message["type"] == "chat":
        return message["role"] if message["role"] in ("user", "assistant") else None
    return ROLES.get(message["type"].removesuffix("MessageChunk").lower())
