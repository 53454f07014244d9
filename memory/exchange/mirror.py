"""Keeps a folder of Markdown in step with a space."""

import errno
import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.db import writing
from memory.errors import Conflict, Invalid, NotFound
from memory.exchange import mirror_git, mirror_pages, sealed_files
from memory.exchange.mirror_pages import Entry
from memory.exchange.sealed_files import FileState
from memory.formats.markdown import MIRROR_STATE
from memory.models import STATEMENT_KINDS, Kind, Memory, Mirror, Space, State, in_force
from memory.outcomes import Done, Failed
from memory.predicates.validation import checked_space_name

RETRY_AFTER = timedelta(minutes=5)

_LEFT_ALONE = {
    FileState.EDITED: "{} was edited and is left alone. Move the change to _inbox.md, then delete the file.",
    FileState.FOREIGN: "{} is not the mirror's and is left alone. Move it, or use another folder.",
}


@dataclass
class Written:
    memories: int = 0
    changed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    committed: bool = False


def register(folder: Path, space_name: str, *, scheduled: bool | None, git: bool | None) -> Mirror:
    """Even a folder that is written once is remembered: a flush and an erasure must reach it."""
    checked_space_name(space_name)
    folder = folder.resolve()
    if len(str(folder)) > 1000 or not str(folder).isprintable():
        raise Invalid("folder", "must be a printable path of at most 1,000 characters")
    if (other := space_mirrored_in(folder)) and other != space_name:
        raise Conflict(f"{folder} mirrors the space {other!r}. Give each space a folder of its own.")
    if not other and not Space.objects.filter(name=space_name).exists():
        raise NotFound(f"There is no space {space_name!r}.")
    state = folder / MIRROR_STATE
    state.mkdir(parents=True, exist_ok=True)
    (state / ".gitignore").write_text("*\n")
    if not other:
        (state / "space").write_text(space_name, encoding="utf-8")
    given = {name: value for name, value in {"scheduled": scheduled, "git": git}.items() if value is not None}
    with writing():
        return Mirror.objects.update_or_create(
            folder=str(folder), defaults={"space_name": space_name, **given}
        )[0]


def forget(folder: Path) -> bool:
    """Whether it was a mirror. Its files stay, and the folder is free for another space."""
    with writing():
        registered = Mirror.objects.filter(folder=str(folder.resolve())).first()
        if registered is None:
            return False
        Mirror.objects.filter(id=registered.id).delete()
    if is_in_place(registered):
        (folder / MIRROR_STATE / "space").unlink()
    return True


def space_mirrored_in(folder: Path) -> str:
    try:
        return (folder / MIRROR_STATE / "space").read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""


def is_in_place(mirror: Mirror) -> bool:
    """A folder that was deleted, unmounted or given to another space is never made again unasked."""
    return space_mirrored_in(Path(mirror.folder)) == mirror.space_name


@contextmanager
def locked(folder: Path, purpose: str) -> Iterator[None]:
    """One process at a time. The kernel releases the lock of one that is killed."""
    with (folder / MIRROR_STATE / f"{purpose}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_behind(mirror: Mirror) -> bool:
    now = timezone.now()
    if mirror.written_at is None or (mirror.problems and abs(now - mirror.written_at) > RETRY_AFTER):
        return True
    expired = Q(expires_at__gt=mirror.written_at, expires_at__lte=now)
    mirrored = _mirrored(mirror.space_name)
    return (
        mirrored.filter(changed__gt=mirror.generation).exists()
        or mirrored.filter(expired, state=State.CURRENT).exists()
    )


def write(mirror: Mirror) -> Written:
    folder = Path(mirror.folder)
    if not is_in_place(mirror):
        raise FileNotFoundError(errno.ENOENT, "it is gone, or is no longer this space's mirror")
    with locked(folder, "writing"):
        # Read under the lock: a slower writer must not put back what a purge has just taken out.
        started = timezone.now()
        space = Space.objects.filter(name=mirror.space_name).first()
        entries = list(_entries(mirror.space_name))
        written = Written(len(entries))
        ours = _lay_out(folder, mirror_pages.pages(mirror.space_name, entries) if space else {}, written)
        _cut_erased_from_edited(folder, mirror.space_name)
        if mirror.git:
            outcome = mirror_git.commit(folder, ours)
            written.committed = isinstance(outcome, Done)
            if isinstance(outcome, Failed):
                written.problems.append(
                    f"The files are written, but git did not commit them: {outcome.detail}"
                )
        record(
            mirror,
            generation=space.generation if space else -1,
            written_at=started,
            problems=written.problems,
        )
    return written


def record(mirror: Mirror, **fields: object) -> None:
    with writing():
        Mirror.objects.filter(id=mirror.id).update(**fields)


@contextmanager
def noting_faults(mirror: Mirror) -> Iterator[None]:
    """For work that nobody watches: a folder that fails becomes a finding, and is tried again later."""
    try:
        yield
    except OSError as error:
        problem = f"The folder cannot be used: {error.strerror}."
        if mirror.problems != [problem]:
            record(mirror, problems=[problem], written_at=None)


def problems() -> list[tuple[str, str, str]]:
    """What scheduled mirrors could not do, as (space, folder, sentence)."""
    scheduled = Mirror.objects.filter(scheduled=True)
    return [
        (mirror.space_name, mirror.folder, problem) for mirror in scheduled for problem in mirror.problems
    ]


def _mirrored(space_name: str) -> QuerySet[Memory]:
    return Memory.objects.filter(space__name=space_name, kind__in=(*STATEMENT_KINDS, Kind.EPISODE))


def _entries(space_name: str) -> Iterator[Entry]:
    current = _mirrored(space_name).filter(in_force())
    fields = ("id", "text", "kind", "category", "about", "at", "pinned")
    for memory_id, text, kind, category, about, at, pinned in current.order_by("at", "id").values_list(
        *fields
    ):
        yield Entry(memory_id, text, kind, category or _subject(about), timezone.localdate(at), pinned)


def _subject(about: dict[str, object]) -> str:
    match about:
        case {"entities": [{"name": str(name)}, *_]} if name.strip():
            return name[:100]
    return "general"


def _lay_out(folder: Path, pages: dict[str, str], written: Written) -> set[str]:
    """Returns the files that are now ours and untouched."""
    sealed_files.discard_scratch(folder)
    ours = set()
    for name, body in pages.items():
        content, standing = sealed_files.sealed(body), sealed_files.state_of(folder / name)
        if standing in _LEFT_ALONE:
            written.problems.append(_LEFT_ALONE[standing].format(name))
        elif standing is FileState.OURS and (folder / name).read_bytes() == content:
            ours.add(name)
        elif sealed_files.replace(folder, name, content, expected=standing):
            ours.add(name)
            written.changed.append(name)
        else:
            written.problems.append(_LEFT_ALONE[FileState.EDITED].format(name))
    for name in sealed_files.candidates(folder):
        standing = FileState.ABSENT if name in pages else sealed_files.state_of(folder / name)
        if standing is FileState.OURS:
            (folder / name).unlink()
            written.removed.append(name)
        elif standing is FileState.EDITED:
            written.problems.append(_LEFT_ALONE[standing].format(name))
    return ours


def _cut_erased_from_edited(folder: Path, space_name: str) -> None:
    """The one change that is made to an edited file. Its owner's own lines stay."""
    for name in sealed_files.candidates(folder):
        if sealed_files.state_of(folder / name) is not FileState.EDITED:
            continue
        text = (folder / name).read_bytes().decode(errors="surrogateescape")
        listed = mirror_pages.ids_in(text)
        kept = _mirrored(space_name).filter(id__in=listed).exclude(state=State.ERASED)
        if erased := set(listed) - set(kept.values_list("id", flat=True)):
            rest = mirror_pages.without_entries(text, erased).encode(errors="surrogateescape")
            sealed_files.replace(folder, name, rest, expected=FileState.EDITED)
