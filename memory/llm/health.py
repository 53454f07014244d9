"""How the model is doing, in words for the operator."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.utils import timezone

from memory.llm import pauses, spend
from memory.llm.gateway import NotAnswered
from memory.llm.setup import named_model
from memory.predicates.failures import ADVICE, Failure, FailureCause, FailureKind
from memory.predicates.model_budget import Budget

# An outage that lasts this long is more likely a wrong address, or a server that nobody restarted.
LONG_OUTAGE = timedelta(hours=6)
OUTAGE_ADVICE = {
    FailureCause.UNREACHABLE: "Check the network and {address}. Extraction resumes by itself.",
    FailureCause.OVERLOADED: "Read the log or the status page of the model's server. Extraction resumes by itself.",
    FailureCause.TIMEOUT: "Raise HOLDFAST_MODEL_TIMEOUT, or name a faster model.",
}
CLI_ADVICE = {FailureCause.BACKEND_BROKEN: "Update the Claude CLI and try `claude -p hello`."}


class ModelState(StrEnum):
    OFF = "off"
    OK = "ok"
    WAITING = "waiting"
    NEEDS_PERSON = "needs_person"


@dataclass(frozen=True)
class ModelHealth:
    model: str
    state: ModelState
    headline: str
    cause: str = ""
    detail: str = ""
    advice: str = ""
    since: datetime | None = None
    until: datetime | None = None


def model_health() -> ModelHealth:
    model = named_model()
    if not model:
        return ModelHealth("", ModelState.OFF, "no model is named")
    pause = pauses.model_pause() or pauses.budget_pause(Budget.DAILY)
    if pause is None:
        return ModelHealth(model, ModelState.OK, "working" if spend.has_called(model) else "not called yet")
    failure = pauses.failure_of(pause)
    advice = advice_for(failure.cause, has_lasted=timezone.now() - pause.since > LONG_OUTAGE)
    if advice:
        headline = f"needs a person: {words_for(pause.cause)}"
        state, until = ModelState.NEEDS_PERSON, None
    else:
        state, until = ModelState.WAITING, pause.until or pause.probe_at
        headline = waiting_until(until)
        advice = "Nothing is lost. Extraction resumes by itself."
    return ModelHealth(model, state, headline, pause.cause, pause.detail, advice, pause.since, until)


def advice_for(cause: FailureCause, *, has_lasted: bool = False) -> str:
    """What a person should do, in the terms of the back end in use. Empty if there is nothing to do."""
    provider = named_model().partition(":")[0]
    advice = ADVICE | (OUTAGE_ADVICE if has_lasted else {}) | (CLI_ADVICE if provider == "claude-cli" else {})
    maker = "OPENAI" if provider == "openai" else "ANTHROPIC"
    return advice.get(cause, "").format(key=f"{maker}_API_KEY", address=f"{maker}_BASE_URL")


def waiting_until(moment: datetime) -> str:
    now, local = timezone.now(), timezone.localtime(moment)
    if moment <= now:
        return "about to try again"
    day = "" if local.date() == timezone.localdate(now) else f"{local.day} {local:%b}, "
    return f"waiting until {day}{local:%H:%M %Z}"


def words_for(cause: str) -> str:
    return cause.replace("cli_", "CLI ").replace("_", " ")


def not_answered(failure: Failure) -> NotAnswered:
    if failure.kind is FailureKind.PERSON:
        return NotAnswered(failure.cause.value, f"{failure.detail} {advice_for(failure.cause)}")
    wait = f" Model calls are {waiting_until(failure.until)}." if failure.until else ""
    return NotAnswered(failure.cause.value, failure.detail + wait)
