"""`GET memories/{id}/summary` and `GET extraction`: what the model says, and how it is doing."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema

from console.api.base import grant_of
from memory.access import find_memory, require_operator
from memory.extraction import ledger
from memory.extraction.summary import summarize
from memory.llm import spend
from memory.llm.health import model_health

router = Router(tags=["extraction"])


class SummaryReply(Schema):
    summary: str
    by: str
    note: str


class TokenBudget(Schema):
    name: str
    used: int
    limit: int


class ExtractionReply(Schema):
    model: str
    state: str
    headline: str
    cause: str
    detail: str
    advice: str
    since: datetime | None
    until: datetime | None
    budgets: list[TokenBudget]
    ledger: dict[str, int]


@router.get("memories/{int:id}/summary", response=SummaryReply)
def summary(request: HttpRequest, id: int) -> dict[str, Any]:
    """The memory in plain language, by the model or, if none can answer, composed from the record."""
    written = summarize(find_memory(grant_of(request), id), grant_of(request))
    return {"summary": written.text, "by": written.by, "note": written.note}


@router.get("extraction", response=ExtractionReply)
def extraction(request: HttpRequest) -> dict[str, Any]:
    """The model's health, today's tokens and the ledger's counts, for the whole installation."""
    require_operator(grant_of(request))
    return {**vars(model_health()), "budgets": spend.today(), "ledger": ledger.state_counts()}
