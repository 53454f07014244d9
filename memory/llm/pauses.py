"""One pause for all workers: a limit is met once, and then probed now and again."""

import logging
from datetime import datetime, timedelta

from django.utils import timezone

from memory.db import writing
from memory.jobs import wake
from memory.llm.setup import lock_setup, named_model
from memory.models import Pause
from memory.predicates.failures import Failure, FailureCause, FailureKind
from memory.predicates.model_budget import Budget, next_midnight

logger = logging.getLogger(__name__)

MODEL = "model"
# Stated reset times can be wrong, so even a pause with one is probed this often.
LONGEST_WAIT = timedelta(minutes=15)
# A call that is turned away costs nothing, and whoever has just fixed the cause is watching.
LONGEST_WAIT_FOR_A_PERSON = timedelta(minutes=1)
FIRST_WAIT = timedelta(seconds=5)
FIRST_WAIT_AT_A_LIMIT = timedelta(minutes=1)


def model_pause() -> Pause | None:
    return Pause.objects.filter(scope=MODEL, setting=named_model()).first()


def budget_pause(budget: Budget) -> Pause | None:
    """It ends at midnight, or as soon as the budget is changed."""
    tonight = next_midnight(timezone.now())
    return Pause.objects.filter(scope=budget, setting=str(budget.limit), until=tonight).first()


def is_due(pause: Pause) -> bool:
    now = timezone.now()
    # A probe implausibly far ahead was planned before the clock was set back.
    return not now < pause.probe_at <= now + 2 * LONGEST_WAIT


def holding_back(budget: Budget) -> Pause | None:
    """The pause that keeps work on this budget waiting right now."""
    pause = model_pause()
    return pause if pause and not is_due(pause) else budget_pause(budget)


def failure_of(pause: Pause) -> Failure:
    return Failure(FailureCause(pause.cause), pause.detail, pause.until)


def pause_model(failure: Failure) -> None:
    now = timezone.now()
    with writing():
        lock_setup()
        earlier = model_pause()
        if earlier and _hides_what_a_person_must_do(failure, failure_of(earlier)):
            failure = failure_of(earlier)
        same = earlier if earlier and earlier.cause == failure.cause else None
        # Probes on the way to a stated reset must not lengthen the wait for one that runs a little late.
        failures = earlier.failures + 1 if earlier and not earlier.until else 1
        Pause(
            scope=MODEL,
            setting=named_model(),
            cause=failure.cause,
            detail=failure.detail,
            since=same.since if same else now,
            until=failure.until,
            probe_at=_next_probe(failure, failures, now),
            failures=failures,
        ).save()
    if not same:
        level = logging.WARNING if failure.kind is FailureKind.PERSON else logging.INFO
        logger.log(level, "Model calls are paused: %s", failure.cause)


def resume_model() -> None:
    with writing():
        lock_setup()
        Pause.objects.filter(scope=MODEL).delete()
        wake("extract")


def pause_budget(budget: Budget) -> None:
    now = timezone.now()
    with writing():
        lock_setup()
        Pause(
            scope=budget,
            setting=str(budget.limit),
            cause=FailureCause.TOKEN_BUDGET,
            detail=budget_words(budget),
            since=now,
            until=next_midnight(now),
            probe_at=next_midnight(now),
        ).save()


def budget_words(budget: Budget) -> str:
    return f"The next call does not fit in today's {budget.limit:,} tokens ({budget.variable})."


def probe_now() -> None:
    """Someone has fixed something: try at the next round. The pause ends when a call works."""
    with writing():
        Pause.objects.filter(scope=MODEL).update(probe_at=timezone.now(), failures=0)
        Pause.objects.exclude(scope=MODEL).delete()
        wake("extract")


def _hides_what_a_person_must_do(failure: Failure, earlier: Failure) -> bool:
    """A probe that got no answer has not shown that the key works. Saying so would repeat the alert."""
    return earlier.kind is FailureKind.PERSON and failure.kind is FailureKind.CLEARS and failure.until is None


def _next_probe(failure: Failure, failures: int, now: datetime) -> datetime:
    if failure.until:
        return min(failure.until, now + LONGEST_WAIT)
    first = FIRST_WAIT_AT_A_LIMIT if failure.cause is FailureCause.USAGE_LIMIT else FIRST_WAIT
    longest = LONGEST_WAIT_FOR_A_PERSON if failure.kind is FailureKind.PERSON else LONGEST_WAIT
    return now + min(first * (1 << min(failures - 1, 10)), longest)
