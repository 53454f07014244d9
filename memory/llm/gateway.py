"""The one way to a model: past the pause, the cap on concurrent calls and the budget, and on the record."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

from django.conf import settings
from opentelemetry.trace import SpanKind

from memory import tracing
from memory.db import forbid_in_transaction
from memory.leases import lease
from memory.llm import pauses, spend
from memory.llm.answers import Shape, UnreadableAnswer, read_answers
from memory.llm.backends import MOST_TOKENS, Backend, ModelRequest
from memory.llm.backends.claude_cli import ClaudeCli
from memory.llm.diagnosis import DiagnosedCall
from memory.llm.setup import lease_seconds, named_model
from memory.models import ModelCall
from memory.outcomes import Deferred
from memory.predicates.failures import Failure, FailureCause, FailureKind
from memory.predicates.model_budget import Purpose, call_slots, estimated_tokens


@dataclass(frozen=True)
class NotAnswered:
    """A failure as the callers outside this package see it."""

    cause: str
    message: str


def ask(
    purpose: Purpose, request: ModelRequest, space_id: int | None = None, timeout: float | None = None
) -> str | Failure:
    """The model's text, or why there is none."""
    forbid_in_transaction("A model call")
    if not named_model():
        return Failure(FailureCause.NO_MODEL, "No model is named in HOLDFAST_MODEL.")
    with ExitStack() as held:
        if not _take_slot(purpose, held):
            return Failure(FailureCause.BUSY, "As many model calls are under way as the cap allows.")
        # A score runs in the operator's shell, on a model and key that may not be the server's.
        shares_the_pause = purpose is not Purpose.SCORE
        pause = pauses.model_pause() if shares_the_pause else None
        if pause and not _may_probe(held):
            return pauses.failure_of(pause)
        call = spend.reserve(purpose, estimated_tokens(request.text), space_id)
        if isinstance(call, Deferred):
            return Failure(FailureCause.TOKEN_BUDGET, pauses.budget_words(purpose.budget), call.until)
        usual_timeout = settings.HOLDFAST.model_timeout
        timeout = min(timeout or usual_timeout, usual_timeout)
        answer = _call(call, request, timeout)
        if isinstance(answer, str) or answer.kind is FailureKind.INPUT:
            # Only a probe ends a pause: a call that began before the limit proves nothing.
            if pause:
                pauses.resume_model()
        elif shares_the_pause and (answer.cause is not FailureCause.TIMEOUT or timeout == usual_timeout):
            # One caller's hurry is no reason for everyone to wait.
            pauses.pause_model(answer)
        return answer


def ask_for(
    shape: type[Shape],
    purpose: Purpose,
    request: ModelRequest,
    space_id: int | None = None,
    timeout: float | None = None,
) -> list[Shape] | Failure:
    """Like `ask`, for an answer in JSON: the one or more objects that it holds."""
    answer = ask(purpose, request, space_id, timeout)
    if isinstance(answer, Failure):
        return answer
    try:
        return read_answers(answer, shape)
    except UnreadableAnswer as error:
        return Failure(FailureCause.INVALID_OUTPUT, str(error))


def backend_for(model: str) -> Backend:
    provider, _, name = model.partition(":")
    if provider == "claude-cli":
        return ClaudeCli(name)
    # The SDKs are slow to import, and most processes never call a model.
    if provider == "openai":
        from memory.llm.backends.openai_api import OpenAiApi

        return OpenAiApi(name)
    from memory.llm.backends.anthropic_api import AnthropicApi

    return AnthropicApi(name)


def _take_slot(purpose: Purpose, held: ExitStack) -> bool:
    return any(
        held.enter_context(lease(f"model-slot:{slot}", lease_seconds())) for slot in call_slots(purpose)
    )


def _may_probe(held: ExitStack) -> bool:
    if not held.enter_context(lease("model-probe", lease_seconds())):
        return False
    pause = pauses.model_pause()  # Read under the lease: another worker may just have probed.
    return pause is None or pauses.is_due(pause)


def _call(call: ModelCall, request: ModelRequest, timeout: float) -> str | Failure:
    diagnosed = DiagnosedCall(backend_for(call.model), timeout)
    provider, _, model = call.model.partition(":")
    described = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": model,
        "holdfast.purpose": str(call.purpose),
    }
    started = time.monotonic()
    with tracing.span(f"chat {model}".strip(), described, SpanKind.CLIENT) as span:
        answer = diagnosed.answer(request)
        spent = min(diagnosed.input_tokens, MOST_TOKENS), min(diagnosed.output_tokens, MOST_TOKENS)
        span.set_attributes({"gen_ai.usage.input_tokens": spent[0], "gen_ai.usage.output_tokens": spent[1]})
        if cause := answer.cause.value if isinstance(answer, Failure) else "":
            tracing.mark_failed(span, cause)
    spend.settle(call, *spent, cause, seconds=time.monotonic() - started)
    return answer
