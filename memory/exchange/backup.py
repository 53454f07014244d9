"""Copies the whole store to one file, and puts such a file back. Both work while the server runs."""

import json
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.db import connection, connections, router
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F, Max, Model
from django.utils import timezone

from memory import __version__
from memory.db import writing
from memory.errors import Conflict, Invalid
from memory.exchange import backup_postgresql, backup_sqlite
from memory.files import replacing
from memory.index import snapshots
from memory.models import (
    AuditEntry,
    FilePart,
    IndexProgress,
    JobRun,
    Lease,
    LoginLink,
    Member,
    Memory,
    Mirror,
    Purge,
    SampleMark,
    SignInAttempt,
    Snapshot,
    Space,
    State,
    Token,
    TokenUse,
)

FORMAT = "holdfast-backup"

_MANIFEST = "manifest.json"
_WITH_A_SPACE_UID = (Purge, SampleMark)
# They describe the running installation, not its memory.
_NEVER_RESTORED = (FilePart, JobRun, LoginLink, Member, SignInAttempt, TokenUse)
# Claims on rows and records of index files, all of which a restore makes void.
_EMPTIED: list[type[Model]] = [Lease, Snapshot, IndexProgress]


@dataclass(frozen=True)
class Manifest:
    format: str
    holdfast: str
    database: str
    migrations: list[str]
    made_at: str
    spaces: int
    memories: int


def back_up(path: Path) -> Manifest:
    if path.exists():
        raise Conflict(f"{path} exists already. Name another file.")
    manifest = Manifest(
        format=FORMAT,
        holdfast=__version__,
        database=connection.vendor,
        migrations=_migrations(),
        made_at=timezone.localtime().isoformat(timespec="seconds"),
        spaces=Space.objects.count(),
        memories=Memory.objects.filter(state=State.CURRENT).count(),
    )
    engine = backup_sqlite if connection.vendor == "sqlite" else backup_postgresql
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps(asdict(manifest), indent=2))
        engine.save(archive, _models_by_database())
    return manifest


def describe(path: Path) -> Manifest:
    """Raises Invalid unless this store can take the backup."""
    with _opened(path) as archive:
        try:
            stored = json.loads(archive.read(_MANIFEST))
            manifest = Manifest(**{name: stored[name] for name in Manifest.__dataclass_fields__})
        except (KeyError, TypeError, ValueError):
            raise Invalid("backup", f"{path} was not made by `holdfast backup`") from None
    if not set(manifest.migrations) <= set(_migrations()):
        raise Invalid("backup", f"was made by Holdfast {manifest.holdfast}: upgrade before restoring it")
    if manifest.database != connection.vendor:
        advice = "move between them with `holdfast export` and `holdfast import`"
        raise Invalid("backup", f"is of {manifest.database} and this store is {connection.vendor}: {advice}")
    return manifest


def restore(path: Path) -> Manifest:
    """Replace the store's contents with the backup's: all of them, or on any failure none."""
    manifest = describe(path)
    engine = backup_sqlite if connection.vendor == "sqlite" else backup_postgresql
    older_schema = None if manifest.migrations == _migrations() else manifest.migrations
    with _opened(path) as archive, engine.staged(archive, older_schema) as load, ExitStack() as stack:
        # The main database is entered last, so that it commits first.
        for alias in sorted(connections, reverse=True):
            stack.enter_context(writing(alias))
        generation = Space.objects.aggregate(highest=Max("generation"))["highest"] or 0
        # A restore must neither lock out today's clients nor bring back a revoked token, nor rewind the log.
        kept = [model for model in (Token, AuditEntry) if model.objects.exists()]
        for alias, models in _models_by_database(*kept).items():
            load(alias, models, _EMPTIED if alias == "default" else [])
        _outdate_what_is_derived(generation)
    with suppress(OSError):  # A file with no record is never opened.
        snapshots.remove_all_files()
    return manifest


def _outdate_what_is_derived(generation: int) -> None:
    """To running processes each space is now a new one, of which they hold no index."""
    Mirror.objects.update(written_at=None)
    named = {uid for model in _WITH_A_SPACE_UID for uid in model.objects.values_list("space_uid", flat=True)}
    for space_id, old_uid in Space.objects.values_list("id", "uid"):
        uid = uuid.uuid4()
        Space.objects.filter(id=space_id).update(uid=uid, generation=F("generation") + generation + 1)
        for model in _WITH_A_SPACE_UID if old_uid in named else ():
            model.objects.filter(space_uid=old_uid).update(space_uid=uid)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise Invalid("backup", f"{path} is damaged, or is no backup ({error})") from None


def _migrations() -> list[str]:
    return sorted(name for app, name in MigrationRecorder(connection).applied_migrations() if app == "memory")


def _models_by_database(*kept: type[Model]) -> dict[str, list[type[Model]]]:
    left = (*_NEVER_RESTORED, *kept)
    found: dict[str, list[type[Model]]] = {alias: [] for alias in connections}
    for model in apps.get_app_config("memory").get_models(include_auto_created=True):
        if model not in (*left, *_EMPTIED) and model._meta.managed:
            found[router.db_for_write(model)].append(model)
    return found
