"""Rows of an export, on their way back into a space."""

from memory import spaces
from memory.db import writing
from memory.errors import CallerError
from memory.exchange import rows
from memory.exchange.items import WRITER, Outcome, Result, invalid, not_memory
from memory.intake import reinstate
from memory.intake.reinstate_keys import Finder
from memory.models.exchange import FollowedLine
from memory.models.spaces import Space
from memory.outcomes import Deferred, Refused


def take(space: str, some: list[rows.Row], dry_run: bool) -> list[Result]:
    if dry_run:
        found = Space.objects.filter(name=space).first()
        finder = Finder(found) if found else None
        return [Result(Outcome.REPEATED) if finder and finder.has(row) else _foreseen(row) for row in some]
    results: list[Result] = []
    with writing():
        reinstatement = reinstate.Reinstatement(spaces.lock_for_write(space), WRITER)
        for row in some:
            # Later rows refer to earlier ones, so none overtakes one that the ceiling holds back.
            held = results and results[-1].outcome is Outcome.HELD
            results.append(Result(Outcome.HELD) if held else _put(reinstatement, row))
        reinstatement.finish()
    return results


def _foreseen(row: rows.Row) -> Result:
    return Result(Outcome.ADDED, size=len(row.text.encode()) if isinstance(row, rows.MemoryRow) else 0)


def _put(reinstatement: reinstate.Reinstatement, row: rows.Row) -> Result:
    try:
        outcome = reinstatement.put(row)
    except CallerError as error:
        return invalid(error)
    if isinstance(outcome, Deferred):
        return Result(Outcome.HELD, outcome.cause)
    if isinstance(outcome, Refused):
        return Result(Outcome.REPEATED) if outcome == reinstate.ALREADY_THERE else not_memory(outcome.cause)
    if isinstance(row, rows.OriginRow) and row.line:
        line = FollowedLine(space=reinstatement.space, entry_origin=row.origin, **row.line.model_dump())
        FollowedLine.objects.bulk_create([line], ignore_conflicts=True)
    return Result(Outcome.ADDED)
