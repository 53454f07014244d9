"""One request to a back end, with the further calls that tell what an unclear outcome means."""

import logging
import time
from dataclasses import replace

from django.utils import timezone

from memory.llm.backends import Backend, ModelReply, ModelRequest
from memory.llm.setup import FOLLOW_UP_SECONDS
from memory.predicates.cut_prompts import PADDING, may_be_cut, was_cut
from memory.predicates.failures import Failure, FailureCause, FailureKind, after_probe, classify
from memory.predicates.model_budget import estimated_tokens
from memory.predicates.redaction import clean

logger = logging.getLogger(__name__)

# Valid as a prompt's document and as a chat's turn, and short to answer.
HARMLESS = [{"role": "user", "content": '{"messages": []}'}]


class DiagnosedCall:
    """Adds up the tokens of all the calls that it makes."""

    def __init__(self, backend: Backend, timeout: float) -> None:
        self._backend, self._timeout = backend, timeout
        self._deadline = time.monotonic() + timeout + min(timeout, FOLLOW_UP_SECONDS)
        self.input_tokens = self.output_tokens = 0

    def answer(self, request: ModelRequest) -> str | Failure:
        answer = self._answer_to_the_whole(request)
        if isinstance(answer, str) or not answer.needs_probe:
            return answer
        # All else stays the same, since a server may object to the schema or the limit and not to the input.
        probed = self._answer_to_the_whole(replace(request, messages=HARMLESS))
        return after_probe(answer, probed if isinstance(probed, Failure) else None)

    def _answer_to_the_whole(self, request: ModelRequest) -> str | Failure:
        reply, failure = self._send(request)
        if may_be_cut(request.text, reply.prompt_tokens):
            # At the very start, so that no cached prefix is left out of the count.
            padded = replace(request, system=PADDING + request.system, max_tokens=1, thinking_room=0)
            recount, trouble = self._send(padded)
            if was_cut(reply.prompt_tokens, recount.prompt_tokens):
                logger.warning("The model's server cuts prompts at %d tokens.", reply.prompt_tokens)
                return Failure(FailureCause.PROMPT_CUT, _cut_words(reply.prompt_tokens), needs_probe=True)
            if trouble and trouble.kind is not FailureKind.INPUT:
                return trouble
        return failure or reply.text

    def _send(self, request: ModelRequest) -> tuple[ModelReply, Failure | None]:
        left = max(self._deadline - time.monotonic(), 1)
        reply = self._backend.complete(request, min(self._timeout, left))
        failure = None
        if reply.error:
            # A back end's complaint is stored and shown, and may quote the key that it did not like.
            failure = classify(replace(reply.error, text=clean(reply.error.text)), timezone.localtime())
        worked = failure is None or failure.cause is FailureCause.TIMEOUT
        unreported = worked and not (reply.input_tokens or reply.output_tokens)
        self.input_tokens += estimated_tokens(request.text) if unreported else reply.input_tokens
        self.output_tokens += estimated_tokens(reply.text) if unreported else reply.output_tokens
        return reply, failure


def _cut_words(counted: int) -> str:
    return f"The server read only {counted:,} tokens of the prompt. Give the model a larger context."
