"""The one classification of a failed model call. It runs before anything durable is written."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from memory.predicates.reset_times import stated_reset


class Kind(StrEnum):
    CLEARS = "clears_by_itself"
    PERSON = "needs_a_person"
    INPUT = "this_input"


class Trouble(StrEnum):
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

    CUT_OFF = "cut_off"
    INVALID_OUTPUT = "invalid_output"
    REFUSAL = "refusal"
    TOO_LARGE = "too_large"
    REJECTED = "rejected"

    @property
    def kind(self) -> Kind:
        return Kind.PERSON if self in ADVICE else Kind.INPUT if self in _OF_THE_INPUT else Kind.CLEARS


ADVICE = {
    Trouble.NO_MODEL: "Set HOLDFAST_MODEL and restart Holdfast.",
    Trouble.BAD_KEY: "Set ANTHROPIC_API_KEY to a valid key and restart Holdfast.",
    Trouble.NO_CREDIT: "Add credit to the Anthropic account. Extraction resumes by itself.",
    Trouble.FORBIDDEN: "Give this account access to the model, or name another in HOLDFAST_MODEL.",
    Trouble.UNKNOWN_MODEL: "Correct HOLDFAST_MODEL (or ANTHROPIC_BASE_URL) and restart Holdfast.",
    Trouble.CLI_MISSING: "Install the Claude CLI so that `claude` is on the PATH of Holdfast's workers.",
    Trouble.SIGNED_OUT: "Run `claude` as the user that Holdfast runs as, and sign in with /login.",
    Trouble.BACKEND_BROKEN: "Check ANTHROPIC_BASE_URL, or update the Claude CLI and try `claude -p hello`.",
}
_OF_THE_INPUT = {
    Trouble.CUT_OFF,
    Trouble.INVALID_OUTPUT,
    Trouble.REFUSAL,
    Trouble.TOO_LARGE,
    Trouble.REJECTED,
}


@dataclass(frozen=True)
class Symptom:
    """What a back end saw, before anyone has judged it."""

    text: str
    status: int | None = None
    code: str = ""  # An error type or code, a stop reason or the CLI's subtype.
    retry_after: float | None = None
    evident: Trouble | None = None  # For what needs no reading, such as a timeout.


@dataclass(frozen=True)
class Failure:
    trouble: Trouble
    detail: str
    until: datetime | None = None

    @property
    def kind(self) -> Kind:
        return self.trouble.kind


# Wording goes before status, since a 400 can be a spend limit or an empty account. First match wins.
_BY_WORDING = [
    (Trouble.RATE_LIMIT, r"temporarily limiting requests|request rejected \(429\)|rate limit"),
    (Trouble.NO_CREDIT, r"credit balance is too low"),
    (Trouble.SIGNED_OUT, r"not logged in|run /login|oauth token .{0,20}(expired|revoked)"),
    (Trouble.BAD_KEY, r"invalid (x-)?api[ -]key"),
    (Trouble.TOO_LARGE, r"prompt is too long|context (window|size|length|limit)|request too large"),
    (
        Trouble.USAGE_LIMIT,
        r"usage limit|limit reached|(hit|reached) your .{0,40}limit|out of extra usage|regain access",
    ),
    (Trouble.OVERLOADED, r"overloaded"),
    (Trouble.UNKNOWN_MODEL, r"issue with the selected model|(unknown|invalid) model|model .{0,60}not found"),
    (Trouble.CUT_OFF, r"output token maximum"),
    (Trouble.REFUSAL, r"usage policy|content filtering policy"),
    (Trouble.PROCESS_CAP, r"\bEAGAIN\b|resource temporarily unavailable|cannot allocate memory"),
    (Trouble.TIMEOUT, r"timed out"),
    (Trouble.UNREACHABLE, r"connection error|unable to connect|\bE(CONNRE|NOTFOUND)"),
]
_BY_CODE = {
    "enforced_spend_limit_reached": Trouble.USAGE_LIMIT,
    "overloaded_error": Trouble.OVERLOADED,
    "max_tokens": Trouble.CUT_OFF,
    "pause_turn": Trouble.CUT_OFF,
    "refusal": Trouble.REFUSAL,
    "model_context_window_exceeded": Trouble.TOO_LARGE,
    "schema_enforcement_failed": Trouble.INVALID_OUTPUT,
    "error_max_structured_output_retries": Trouble.INVALID_OUTPUT,
    "error_max_turns": Trouble.INVALID_OUTPUT,
    "error_max_budget_usd": Trouble.TOO_LARGE,
}
_BY_STATUS = {
    401: Trouble.BAD_KEY,
    402: Trouble.NO_CREDIT,
    403: Trouble.FORBIDDEN,
    404: Trouble.UNKNOWN_MODEL,
    405: Trouble.BACKEND_BROKEN,
    408: Trouble.TIMEOUT,
    409: Trouble.OVERLOADED,
    413: Trouble.TOO_LARGE,
    429: Trouble.RATE_LIMIT,
}
_NOTICE = re.compile(
    r"(claude (ai )?usage limit reached|[\w-]+ limit reached\W+resets|not logged in\W+please run"
    r"|you.(ve (hit|reached) your [\w .]{0,30}limit|re out of extra usage)).{0,120}",
    re.IGNORECASE,
)
_LONGEST_RETRY_AFTER = timedelta(days=32).total_seconds()


def classify(symptom: Symptom, now: datetime) -> Failure:
    """Whether a failure clears by itself, needs a person or belongs to this input, and until when."""
    trouble = _trouble_of(symptom)
    detail = " ".join(symptom.text.split())[:300]
    if trouble.kind is not Kind.CLEARS:
        return Failure(trouble, detail)
    if symptom.retry_after and 0 < symptom.retry_after < _LONGEST_RETRY_AFTER:
        return Failure(trouble, detail, now + timedelta(seconds=symptom.retry_after))
    is_limit = trouble is Trouble.USAGE_LIMIT
    return Failure(trouble, detail, stated_reset(symptom.text, now) if is_limit else None)


def is_usable(stop_reason: str | None) -> bool:
    """An answer that stopped for one of the failing reasons still comes as HTTP 200."""
    return stop_reason not in _BY_CODE


def is_limit_notice(text: str) -> bool:
    """Whether a whole "answer" is really the CLI's notice of a limit, whatever its flags say."""
    return _NOTICE.fullmatch(text.strip()) is not None


def _trouble_of(symptom: Symptom) -> Trouble:
    if known := symptom.evident or _BY_CODE.get(symptom.code):
        return known
    for trouble, wording in _BY_WORDING:
        if re.search(wording, symptom.text, re.IGNORECASE):
            return trouble
    status = symptom.status
    if status is None:
        # Nothing points at the input, and a fault of the back end must not park every conversation.
        return Trouble.OVERLOADED if symptom.code == "error_during_execution" else Trouble.BACKEND_BROKEN
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    return Trouble.REJECTED if 400 <= status < 500 else Trouble.OVERLOADED
