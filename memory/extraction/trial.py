"""Tries the named model on one made-up message, with the real prompt and validation. No memory is written."""

import time
from dataclasses import dataclass

from django.utils import timezone

from memory.extraction.scoring import Example, ExpectedChange, score_each
from memory.llm import pauses
from memory.llm.health import advice_for, words_for
from memory.llm.setup import named_model
from memory.predicates.failures import Failure, FailureCause

MESSAGE = "Please remember that our nightly backup runs at 03:30 on the server called Juniper."
NOT_ASKED = (FailureCause.NO_MODEL, FailureCause.BUSY, FailureCause.TOKEN_BUDGET)


@dataclass(frozen=True)
class Trial:
    passed: bool
    report: str


def try_model(*, is_served: bool = False) -> Trial:
    """Asks even while the model is paused, and has the workers try at once if it answers.

    `is_served` says that the key is the server's and not a shell's, so that its health may show the failure.
    """
    example = Example(
        name="trial",
        at=timezone.localtime(),
        messages=[("user", MESSAGE)],
        expected=[ExpectedChange.model_validate({"matches": ["backup", "3:30"]})],
    )
    started = time.monotonic()
    [score] = score_each([example])
    if isinstance(score, Failure):
        if is_served and score.cause not in NOT_ASKED:
            pauses.pause_model(score)
        advice = advice_for(score.cause, has_lasted=True)
        return Trial(False, f"The test failed ({words_for(score.cause)}). {score.detail} {advice}".strip())
    if pauses.model_pause():
        pauses.probe_now()
    answered = f"{named_model()} answered in {time.monotonic() - started:.1f} s"
    if score.found:
        return Trial(True, f"{answered}, and drew from the test message: “{'” “'.join(score.facts)}”")
    if score.failure:
        return Trial(False, f"{answered}, but not usably ({words_for(score.failure)}). {score.detail}")
    return Trial(
        False, f"{answered}, but missed the one plain fact in the test message. Name a larger model."
    )
