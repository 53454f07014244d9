"""Imports, a batch at a time, and exports."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from console.api.base import Body, grant_of
from memory import access
from memory.exchange import batch, lines
from memory.exchange.export import export
from memory.exchange.items import ImportOutcome
from memory.predicates import limits

router = Router(tags=["import and export"])


class BatchIn(Body):
    space: str
    items: list[dict[str, Any]] = Field(max_length=limits.ITEMS_PER_BATCH)
    dry_run: bool = False


class ResultOut(BaseModel):
    outcome: ImportOutcome
    cause: str
    size: int


class BatchOut(BaseModel):
    results: list[ResultOut]
    room: int


class LineOut(BaseModel):
    origin: str
    file: str
    text: str


class LinesOut(BaseModel):
    items: list[LineOut]


@router.post("import", response=BatchOut)
def import_batch(request: HttpRequest, body: BatchIn) -> dict[str, Any]:
    """Take in messages, notes and rows of an export. Sending an item again changes nothing."""
    space = access.allowed_name(grant_of(request), body.space, write=True)
    return asdict(batch.take(space, body.items, dry_run=body.dry_run))


@router.get("import/lines", response=LinesOut)
def imported_lines(request: HttpRequest, space: str, path: str) -> dict[str, Any]:
    """The lines that the Markdown files under a path held when they were last imported."""
    known = lines.under(access.allowed_name(grant_of(request), space), path)
    return {"items": [asdict(line) for line in known]}


@router.get("export")
def export_spaces(request: HttpRequest, space: str | None = None) -> StreamingHttpResponse:
    """A space as JSON Lines. Without `space`, every space that the token may read."""
    spaces = access.spaces_for(grant_of(request))
    if space is not None:
        spaces = spaces.filter(id=access.find_space(grant_of(request), space).id)
    return StreamingHttpResponse(export(spaces), content_type="application/jsonl; charset=utf-8")
