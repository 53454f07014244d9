"""Imports, a batch at a time, and exports."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from console.api.base import Body, grant_of
from memory import access
from memory.audit import audited, audited_undo
from memory.errors import Invalid
from memory.exchange import batch, lines, runs, undo
from memory.exchange.export import export, export_subtree
from memory.exchange.items import ImportOutcome
from memory.importer.fates import Fate
from memory.models import Act
from memory.predicates import limits

router = Router(tags=["import and export"])

JSONL = "application/jsonl; charset=utf-8"


class BatchIn(Body):
    space: str
    items: list[dict[str, Any]] = Field(max_length=limits.ITEMS_PER_BATCH)
    dry_run: bool = False
    run: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,32}$")
    files: str = Field("", max_length=limits.NOTE_LENGTH)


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


class CorrectionOut(BaseModel):
    space: str
    kind: str
    foreseen: Fate
    fate: Fate
    cause: str
    count: int


class ImportOut(BaseModel):
    id: str
    files: str
    created_at: datetime
    spaces: list[str]
    state: runs.RunState
    wrote: str
    corrections: list[CorrectionOut]


class ImportsOut(BaseModel):
    items: list[ImportOut]


@router.post("import", response=BatchOut)
def import_batch(request: HttpRequest, body: BatchIn) -> dict[str, Any]:
    """Take in messages, notes and rows of an export. Sending an item again changes nothing."""
    space = access.allowed_name(grant_of(request), body.space, write=True)
    return asdict(batch.take(space, body.items, dry_run=body.dry_run, run=body.run, files=body.files))


@router.get("import/lines", response=LinesOut)
def imported_lines(request: HttpRequest, space: str, path: str) -> dict[str, Any]:
    """The lines that the Markdown files under a path held when they were last imported."""
    known = lines.under(access.allowed_name(grant_of(request), space), path)
    return {"items": [asdict(line) for line in known]}


@router.get("imports", response=ImportsOut)
def list_imports(request: HttpRequest) -> dict[str, Any]:
    """The latest imports that stored anything."""
    return {"items": [asdict(past) for past in runs.recent(grant_of(request))]}


@router.get("imports/{run}", response=ImportOut)
def read_import(request: HttpRequest, run: str) -> dict[str, Any]:
    """What an import wrote, and where the flush decided otherwise than `POST import` foresaw."""
    return asdict(runs.describe(access.find_import(grant_of(request), run)))


@router.post("imports/{run}/undo", response=ImportOut)
def undo_import(request: HttpRequest, run: str) -> dict[str, Any]:
    """Take back what an import wrote. While `state` is `undoing`, a worker goes on with it."""
    found = access.find_import(grant_of(request), run, write=True)
    with audited_undo(grant_of(request), found):
        return asdict(runs.describe(undo.undo(found)))


@router.get("export")
def export_spaces(
    request: HttpRequest, space: str | None = None, subtree: bool = False
) -> StreamingHttpResponse:
    """A space as JSON Lines. Without `space`, every space that the token may read.

    With `subtree`, all that is held under that name: its spaces, and their receipts with their queries.
    """
    if subtree:
        if space is None:
            raise Invalid("space", "is needed with `subtree`")
        prefix = access.present_name(grant_of(request), space, write=False)
        with audited(grant_of(request), Act.EXPORT, prefix, "the space and all under it"):
            return StreamingHttpResponse(export_subtree(prefix), content_type=JSONL)
    spaces = access.spaces_for(grant_of(request))
    if space is not None:
        spaces = spaces.filter(id=access.find_space(grant_of(request), space).id)
    covered = space or grant_of(request).prefix
    with audited(grant_of(request), Act.EXPORT, covered, "the space" if space else "every space"):
        return StreamingHttpResponse(export(spaces), content_type=JSONL)
