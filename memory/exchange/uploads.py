"""Files that were uploaded in the console. A worker imports them, a part at a time."""

import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import islice

from django.db.models import F
from django.utils import timezone

from memory import shared_files
from memory.access import Grant, allowed_name, imports_for, require_operator
from memory.db import writing
from memory.errors import CallerError, TooLarge
from memory.exchange import batch, runs, undo
from memory.formats.dates import DateOrder
from memory.formats.recognise import records_under
from memory.formats.records import Json
from memory.importer.batching import Importer, Rejected, Routing
from memory.importer.report import ImportReport
from memory.intake.fence import SpaceErased
from memory.jobs import wake
from memory.leases import HeldLease, lease
from memory.models import Upload
from memory.predicates.limits import UPLOAD_BYTES
from memory.predicates.redaction import clean, clean_json
from memory.predicates.scope import covers, under
from memory.projects.spaces import person_space

FOLDER = "uploads"
ROUND_SECONDS = 3.0
WORK_PER_RESUMING = 4
ATTEMPTS = 3
STOPPED_NAME = "An upload"
_LEASE_SECONDS = 120


@dataclass(frozen=True)
class UploadReport:
    upload: Upload
    # With what the flush has decided so far.
    report: ImportReport
    # None if it has stored nothing.
    stored: runs.PastImport | None

    @property
    def is_changing(self) -> bool:
        return self.upload.done_at is None or bool(self.stored and self.stored.is_changing)


def receive(
    grant: Grant, name: str, size: int, chunks: Iterable[bytes], space_name: str, order: DateOrder | None
) -> Upload:
    if not space_name:
        # The file then names its own spaces, which may be any.
        require_operator(grant, write=True)
    if size > UPLOAD_BYTES:
        raise TooLarge(f"{name} is larger than {UPLOAD_BYTES >> 30} GB: use `holdfast import`")
    upload = Upload(
        name=clean(name)[-200:],
        stored_as=uuid.uuid4().hex,
        size=size,
        space_name=space_name and allowed_name(grant, space_name, write=True),
        date_order=order or "",
    )
    with shared_files.draft_path(_name(upload)).open("xb") as file:
        file.writelines(chunks)
    shared_files.publish(_name(upload))
    with writing():
        upload.save()
        wake("uploads")
    return upload


def recent(grant: Grant, limit: int = 20) -> list[UploadReport]:
    reports = []
    for upload in Upload.objects.filter(under(grant.prefix, "space_name")).order_by("-id")[:limit]:
        report, parts = ImportReport.from_json(upload.report), list(imports_for(grant).filter(key=upload.run))
        stored = runs.describe(parts) if parts else None
        # While it is being read, its notes are ahead of its report.
        report.correct(stored.corrections if stored and upload.done_at else [])
        reports.append(UploadReport(upload, report, stored))
    return reports


def default_space() -> str:
    return person_space() or "imported"


def import_uploads() -> bool:
    """On the upload that has waited longest, after any undoing that is owed. True if any is unfinished."""
    undoing = undo.continue_undoing()
    unfinished = Upload.objects.filter(done_at=None)
    if not unfinished.exists():
        _sweep()
        return runs.sweep() or undoing
    with lease("uploads", _LEASE_SECONDS) as held:
        if held and (upload := unfinished.order_by("worked_at").first()):
            _continue_import(upload, held)
    return undoing or (held is not None and unfinished.exists())


def discard_for(space_name: str, *, made_before: datetime, subtree: bool = False) -> None:
    """The uploads into a space, and the reports that name it. Later ones are for a new space of that name."""
    for upload in Upload.objects.filter(created_at__lte=made_before):
        names = {upload.space_name, *upload.report.get("spaces", {})}
        if any(covers(space_name, name) for name in names) if subtree else space_name in names:
            _discard(upload)


def _discard(upload: Upload) -> None:
    """Whoever waits for one that was not finished is told, in a report that names neither file nor space."""
    shared_files.delete(_name(upload))
    report, row = ImportReport(), Upload.objects.filter(id=upload.id)
    report.refuse(batch.STOPPED, STOPPED_NAME)
    with writing():
        if upload.done_at:
            row.delete()
        else:
            row.update(name=STOPPED_NAME, space_name="", report=report.to_json(), done_at=timezone.now())


def _continue_import(upload: Upload, held: HeldLease) -> None:
    report = ImportReport.from_json(upload.report)
    row = Upload.objects.filter(id=upload.id, done_at=None)
    with writing():
        row.update(attempts=F("attempts") + 1, worked_at=timezone.now())
    if upload.attempts >= ATTEMPTS:
        report.add_unreadable(
            "the import failed again and again here: the server's log says why", upload.name, 0
        )
        taken, finished = 0, True
    else:
        try:
            taken, finished = _import_some(upload, report, held)
        except SpaceErased:
            _discard(upload)
            return
    with writing():
        done_at = timezone.now() if finished else None
        row.update(
            records_done=upload.records_done + taken,
            report=clean_json(report.to_json()),
            attempts=0,
            done_at=done_at,
        )
    if finished:
        shared_files.delete(_name(upload))


def _import_some(upload: Upload, report: ImportReport, held: HeldLease) -> tuple[int, bool]:
    def send(space: str, items: list[Json]) -> Json:
        held.renew()
        try:
            return asdict(
                batch.take(space, items, run=upload.run, files=upload.name, began_at=upload.created_at)
            )
        except SpaceErased:
            raise
        except CallerError as error:
            raise Rejected(str(error), divisible=False) from error

    started = time.monotonic()
    importer = Importer(send, Routing(upload.space_name or None, default_space()), report)
    shared_files.fetch(_name(upload))
    records = records_under(
        shared_files.local_path(_name(upload)),
        DateOrder(upload.date_order) if upload.date_order else None,
        upload.name,
    )
    for file, _ in islice(records, upload.records_done):
        importer.enter(file, counted=True)
    # Finding the place again takes longer the further in it is, so later rounds are longer too.
    deadline = time.monotonic() + max(ROUND_SECONDS, WORK_PER_RESUMING * (time.monotonic() - started))
    taken, finished = 0, True
    for file, record in records:
        importer.take(file, record)
        taken += 1
        if time.monotonic() > deadline:
            finished = False
            break
    importer.drain()
    return taken, finished


def _sweep() -> None:
    """Old reports, and files that a crash left without a row."""
    old = Upload.objects.filter(done_at__lt=timezone.now() - runs.KEPT)
    if old.exists():
        with writing():
            old.delete()
    for name in shared_files.names_under(FOLDER).difference(_unfinished()):
        with suppress(FileNotFoundError):
            if time.time() - shared_files.modified_at(name) > 3600:
                shared_files.delete(name)


def sweep_copies() -> None:
    shared_files.sweep_copies(FOLDER, lambda names: _unfinished())


def _unfinished() -> list[str]:
    return [_name(upload) for upload in Upload.objects.filter(done_at=None).only("stored_as")]


def _name(upload: Upload) -> str:
    return f"{FOLDER}/{upload.stored_as}"
