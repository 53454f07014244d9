"""Takes in the lines that any process appends to a mirror's `_inbox.md`.

A line is named by its claim and its place there, and the inbox takes a name once. So a kill between the
commit and the clearing doubles nothing, and one before the commit loses nothing.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from more_itertools import sliced

from memory.exchange import claims, mirror
from memory.formats.markdown import DROP_BOX, MIRROR_STATE, dropped_note
from memory.intake import fence, inbox
from memory.intake.drafts import Draft
from memory.intake.promotion import drain
from memory.intake.remember import submit
from memory.models import Mirror, Space
from memory.predicates.limits import NOTE_LENGTH
from memory.predicates.redaction import clean

WRITER = "dropbox"
PROMOTING_SECONDS = 60.0
UNREADABLE_LINES = "_inbox.save-as-utf-8.txt"
_LINES_PER_COMMIT = 100

log = logging.getLogger(__name__)


def take_in(space: Space) -> None:
    """From every mirror of the space. A folder that fails is noted, and does not fail the flush."""
    for registered in Mirror.objects.filter(space_name=space.name):
        with mirror.noting_faults(registered):
            take_from(registered)


def take_from(registered: Mirror) -> int:
    """Returns how many lines entered the inbox."""
    if not mirror.is_in_place(registered):
        return 0
    folder = Path(registered.folder)
    with mirror.locked(folder, "dropbox"):
        claims.claim(folder / DROP_BOX, folder / MIRROR_STATE)
        waiting = sorted((folder / MIRROR_STATE).glob("[0-9]*-*.claim"))
        return sum(_take_lines(claims.Claim(path), registered) for path in waiting)


def take_in_and_promote(registered: Mirror) -> int:
    """For a mirror that is written now, with or without a server: its own lines should be in it."""
    taken = take_from(registered)
    if space := Space.objects.filter(name=registered.space_name).first():
        drain(space, inbox.owed().filter(space=space, writer=WRITER), PROMOTING_SECONDS)
    return taken


def _take_lines(claim: claims.Claim, registered: Mirror) -> int:
    lines, taken = claim.lines(), 0
    for some in sliced(lines, _LINES_PER_COMMIT):
        drafts = [draft for line in some if line.readable for draft in _drafts(line, claim.path.stem)]
        # Lines from before a space's erasure go with it.
        with fence.under_way(fence.Began(claim.written_at)), suppress(fence.SpaceErased):
            taken += len(submit(registered.space_name, drafts, lane=WRITER, writer=WRITER))
        if unreadable := "".join(f"{line.text}\n" for line in some if not line.readable):
            _set_aside(unreadable, Path(registered.folder, UNREADABLE_LINES))
        claim.blank(some[-1].end)
    claim.discard_if_spent()
    return taken


def _set_aside(lines: str, path: Path) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW, 0o600), "ab") as file:
        file.write(lines.encode(errors="surrogateescape"))
    log.warning("Lines of %s are not UTF-8, UTF-16 or Windows-1252, and were moved to %s", DROP_BOX, path)


def _drafts(line: claims.ClaimedLine, claim_name: str) -> Iterator[Draft]:
    """Nobody is there to be told that a line is too long, so it is cut and not refused."""
    if note := dropped_note(line.text, 0):
        text, at = clean(note.text).strip(), datetime.fromisoformat(note.at) if note.at else None
        for start in range(0, len(text), NOTE_LENGTH):
            if piece := text[start : start + NOTE_LENGTH].strip():
                yield Draft(
                    piece, category=note.category, at=at, origin=f"dropbox:{claim_name}:{line.end}:{start}"
                )
