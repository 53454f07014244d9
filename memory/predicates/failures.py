"""The one classification of a failed model call. It runs before anything durable is written."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from memory.predicates.reset_times import stated_reset


class FailureKind(StrEnum):
    CLEARS = "clears_by_itself"
    PERSON = "needs_a_person"
    INPUT = "this_input"


class FailureCause(StrEnum):
    USAGE_LIMIT = "usage_limit"
    RATE_LIMIT = "rate_limit"
    OVERLOADED = "overloaded"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    PROCESS_CAP = "process_cap"
    BUSY = "busy"
    TOKEN_BUDGET = "token_budget"

    NO_MODEL = "no_model"
    BAD_KEY = "bad_key"
    NO_CREDIT = "no_credit"
    FORBIDDEN = "forbidden"
    UNKNOWN_MODEL = "unknown_model"
    CLI_MISSING = "cli_missing"
    SIGNED_OUT = "signed_out"
    BACKEND_BROKEN = "backend_broken"
    ALL_REJECTED = "every_call_rejected"
    CONTEXT_TOO_SMALL = "context_too_small"

    CUT_OFF = "cut_off"
    INVALID_OUTPUT = "invalid_output"
    REFUSAL = "refusal"
    TOO_LARGE = "too_large"
    REJECTED = "rejected"
    PROMPT_CUT = "prompt_cut"
    SERVER_ERROR = "server_error"

    @property
    def kind(self) -> FailureKind:
        return (
            FailureKind.PERSON
            if self in ADVICE
            else FailureKind.INPUT
            if self in _OF_THE_INPUT
            else FailureKind.CLEARS
        )


# {key} and {address} stand for the variables of the back end in use.
ADVICE = {
    FailureCause.NO_MODEL: "Set HOLDFAST_MODEL and restart Holdfast.",
    FailureCause.BAD_KEY: "Set {key} to a valid key and restart Holdfast.",
    FailureCause.NO_CREDIT: "Add credit to the account, or raise its spend limit. Extraction resumes by itself.",
    FailureCause.FORBIDDEN: "Give this account access to the model, or name another in HOLDFAST_MODEL.",
    FailureCause.UNKNOWN_MODEL: "Correct HOLDFAST_MODEL (or {address}) and restart Holdfast.",
    FailureCause.CLI_MISSING: "Install the Claude CLI so that `claude` is on the PATH of Holdfast's workers.",
    FailureCause.SIGNED_OUT: "Run `claude` as the user that Holdfast runs as, and sign in with /login.",
    FailureCause.BACKEND_BROKEN: "Check {address}, and the log of the server that it names.",
    FailureCause.ALL_REJECTED: "Even a harmless call is rejected. Check the account, the key and HOLDFAST_MODEL.",
    FailureCause.CONTEXT_TOO_SMALL: "Start the model's server with a context of 16,000 tokens or more.",
}
_OF_THE_INPUT = {
    FailureCause.CUT_OFF,
    FailureCause.INVALID_OUTPUT,
    FailureCause.REFUSAL,
    FailureCause.TOO_LARGE,
    FailureCause.REJECTED,
    FailureCause.PROMPT_CUT,
    FailureCause.SERVER_ERROR,
}
# What a failure of this input means if a harmless input meets it too.
_OF_ANY_INPUT = {
    FailureCause.REJECTED: FailureCause.ALL_REJECTED,
    FailureCause.TOO_LARGE: FailureCause.CONTEXT_TOO_SMALL,
    FailureCause.PROMPT_CUT: FailureCause.CONTEXT_TOO_SMALL,
}


@dataclass(frozen=True)
class BackendError:
    """What a back end saw, before anyone has judged it."""

    text: str
    status: int | None = None
    code: str = ""  # An error type or code, a stop reason or the CLI's subtype.
    retry_after: float | None = None
    evident: FailureCause | None = None  # For what needs no reading, such as a timeout.


@dataclass(frozen=True)
class Failure:
    cause: FailureCause
    detail: str
    until: datetime | None = None
    # Only a harmless call can tell whether it is about this input or any. See `after_probe`.
    needs_probe: bool = False

    @property
    def kind(self) -> FailureKind:
        return self.cause.kind


# Wording goes before status, since a 400 can be a spend limit or an empty account. First match wins.
_BY_WORDING = [
    (FailureCause.RATE_LIMIT, r"temporarily limiting requests|request rejected \(429\)|rate limit"),
    (FailureCause.NO_CREDIT, r"credit balance is too low"),
    (FailureCause.SIGNED_OUT, r"not logged in|run /login|oauth (token|session) .{0,20}(expired|revoked)"),
    (FailureCause.BAD_KEY, r"invalid (x-)?api[ -]key"),
    (FailureCause.TOO_LARGE, r"prompt is too long|context (window|size|length|limit)|request too large"),
    (
        FailureCause.USAGE_LIMIT,
        r"usage limit|limit reached|(hit|reached) your .{0,40}limit|out of extra usage|regain access",
    ),
    (FailureCause.OVERLOADED, r"overloaded|server error mid-response"),
    (
        FailureCause.UNKNOWN_MODEL,
        r"issue with the selected model|(unknown|invalid) model|model .{0,60}not found",
    ),
    (FailureCause.CUT_OFF, r"output token maximum"),
    (FailureCause.REFUSAL, r"usage policy|content filtering policy"),
    (FailureCause.PROCESS_CAP, r"\bEAGAIN\b|resource temporarily unavailable|cannot allocate memory"),
    (FailureCause.TIMEOUT, r"timed out"),
    (FailureCause.UNREACHABLE, r"connection (error|lost)|unable to connect|no internet|\bE(CONNRE|NOTFOUND)"),
]
_BY_CODE = {
    "enforced_spend_limit_reached": FailureCause.USAGE_LIMIT,
    "overloaded_error": FailureCause.OVERLOADED,
    "max_tokens": FailureCause.CUT_OFF,
    "pause_turn": FailureCause.CUT_OFF,
    "refusal": FailureCause.REFUSAL,
    "model_context_window_exceeded": FailureCause.TOO_LARGE,
    "schema_enforcement_failed": FailureCause.INVALID_OUTPUT,
    "error_max_structured_output_retries": FailureCause.INVALID_OUTPUT,
    "error_max_turns": FailureCause.INVALID_OUTPUT,
    "error_max_budget_usd": FailureCause.TOO_LARGE,
}
_BY_STATUS = {
    401: FailureCause.BAD_KEY,
    402: FailureCause.NO_CREDIT,
    403: FailureCause.FORBIDDEN,
    404: FailureCause.UNKNOWN_MODEL,
    405: FailureCause.BACKEND_BROKEN,
    408: FailureCause.TIMEOUT,
    409: FailureCause.OVERLOADED,
    413: FailureCause.TOO_LARGE,
    429: FailureCause.RATE_LIMIT,
}
_NOTICE = re.compile(
    r"(claude (ai )?usage limit reached|[\w-]+ limit reached\W+resets|not logged in\W+please run"
    r"|you.(ve (hit|reached) your [\w .]{0,30}limit|re out of extra usage)).{0,120}",
    re.IGNORECASE,
)
_LONGEST_RETRY_AFTER = timedelta(days=32).total_seconds()


def classify(error: BackendError, now: datetime) -> Failure:
    """Whether a failure clears by itself, needs a person or belongs to this input, and until when."""
    cause = _cause_of(error)
    detail = " ".join(error.text.split())[:300]
    if cause.kind is not FailureKind.CLEARS:
        return Failure(cause, detail, needs_probe=cause in _OF_ANY_INPUT)
    if error.retry_after and 0 < error.retry_after < _LONGEST_RETRY_AFTER:
        return Failure(cause, detail, now + timedelta(seconds=error.retry_after))
    if cause is FailureCause.USAGE_LIMIT:
        return Failure(cause, detail, stated_reset(error.text, now))
    # One input can break a server that is otherwise well.
    return Failure(cause, detail, needs_probe=cause is FailureCause.OVERLOADED and error.status == 500)


def after_probe(failure: Failure, of_probe: Failure | None) -> Failure:
    """What an unclear failure means, given how the same request fared with a harmless input."""
    if of_probe and of_probe.cause in _OF_ANY_INPUT:
        return Failure(_OF_ANY_INPUT[of_probe.cause], of_probe.detail)
    if of_probe and of_probe.kind is not FailureKind.INPUT:
        return Failure(of_probe.cause, of_probe.detail, of_probe.until)
    cause = failure.cause if failure.kind is FailureKind.INPUT else FailureCause.SERVER_ERROR
    return Failure(cause, failure.detail)


def is_usable(stop_reason: str | None) -> bool:
    """An answer that stopped for one of the failing reasons still comes as HTTP 200."""
    return stop_reason not in _BY_CODE


def is_limit_notice(text: str) -> bool:
    """Whether a whole "answer" is really the CLI's notice of a limit, whatever its flags say."""
    return _NOTICE.fullmatch(text.strip()) is not None


def _cause_of(error: BackendError) -> FailureCause:
    if known := error.evident or _BY_CODE.get(error.code):
        return known
    for cause, wording in _BY_WORDING:
        if re.search(wording, error.text, re.IGNORECASE):
            return cause
    status = error.status
    if status is None:
        # Nothing points at the input, and a fault of the back end must not park every conversation.
        return (
            FailureCause.OVERLOADED if error.code == "error_during_execution" else FailureCause.BACKEND_BROKEN
        )
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    return FailureCause.REJECTED if 400 <= status < 500 else FailureCause.OVERLOADED
