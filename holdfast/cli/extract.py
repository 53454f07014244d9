"""`holdfast extract`: see what a model owes, steer it, and score it."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from holdfast.boot import open_store

if TYPE_CHECKING:
    from memory.extraction.scoring import Score
    from memory.models.spaces import Space

app = typer.Typer(
    help="Steer and score extraction by a language model. Run it with the server's HOLDFAST_* settings.",
    no_args_is_help=True,
    add_completion=False,
)

SpaceName = Annotated[str | None, typer.Option("--space", help="One space. All of them by default.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
TOTALS = ("expected", "found", "proposed", "unlabelled", "junk", "wrongly_ended", "refused")


@app.command()
def status(space: SpaceName = None, as_json: AsJson = False) -> None:
    """The model's health, today's tokens, and the conversations that are parked."""
    with _store(space) as chosen:
        from memory.extraction import ledger, spend
        from memory.extraction.health import model_health

        health, budgets = model_health(), spend.today()
        counts, parked = ledger.state_counts(chosen), ledger.rows(chosen, ledger.LedgerState.PARKED)
    if as_json:
        lists = {"budgets": [asdict(use) for use in budgets], "parked": [asdict(row) for row in parked]}
        _print_json({**asdict(health), "ledger": counts, **lists})
        return
    print(f"Model: {health.model}, {health.headline}" if health.model else f"Model: {health.headline}")
    for sentence in filter(None, (health.detail, health.advice)):
        print(f"  {_printable(sentence)}")
    print("Tokens today:", ", ".join(f"{use.name} {use.used:,} of {use.limit:,}" for use in budgets))
    print("Conversations:", ", ".join(f"{count:,} {state}" for state, count in counts.items()))
    for row in parked:
        print(_printable(f"  Parked, id {row.id}: {row.conversation} in {row.space}. {row.why}"))


@app.command("history")
def history_(
    space: SpaceName = None,
    start: Annotated[bool, typer.Option("--start", help="Extract it, newest first.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop extracting it.")] = False,
    as_json: AsJson = False,
) -> None:
    """The size of the history (imports, and what came before a model was named)."""
    if start and stop:
        _fail("Give --start or --stop, not both.")
    with _store(space) as chosen:
        from memory.extraction import history
        from memory.extraction.setup import named_model
        from memory.predicates.model_budget import Budget

        if start or stop:
            (history.start if start else history.stop)(chosen)
        size = history.size(chosen)
    if as_json:
        _print_json(asdict(size))
        return
    if not size.conversations:
        print("There is no history left to extract.")
        return
    print(
        f"Conversations: {size.conversations:,} ({size.messages:,} messages, {size.characters:,} characters)"
    )
    print(f"Estimated tokens: {size.tokens:,}")
    print(f"Days at {Budget.HISTORY.limit:,} a day ({Budget.HISTORY.variable}): {size.days or 'never'}")
    print(
        f"Asked for: {size.asked:,}." + ("" if size.asked == size.conversations else " --start asks for all.")
    )
    if size.asked and not named_model():
        print("Nothing is extracted unless the server has HOLDFAST_MODEL set.")


@app.command()
def retry(space: SpaceName = None) -> None:
    """Try parked conversations again, and probe a paused model now."""
    with _store(space) as chosen:
        from memory.extraction import ledger, pauses

        pauses.probe_now()
        print(f"Parked conversations to try again: {ledger.retry(chosen):,}. A paused model is probed now.")


@app.command()
def skip(id: Annotated[int, typer.Argument(min=1, help="As `holdfast extract status` shows it.")]) -> None:
    """Pass over the one message that a conversation is parked at."""
    with _store(None):
        from memory.extraction import ledger

        if not ledger.skip(id):
            _fail(f"Nothing is parked with the id {id}.")
    print("Skipped one message. Extraction goes on after it.")


@app.command()
def score(
    labelled_set: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="JSONL. The shipped set by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score HOLDFAST_MODEL on a labelled set. It spends tokens and stores no memory."""
    scores: list[Score] = []
    with _store(None):
        from memory.extraction import scoring
        from memory.extraction.health import not_answered
        from memory.extraction.setup import named_model
        from memory.predicates.failures import Failure

        for result in scoring.score_each(scoring.load_examples(labelled_set or scoring.SHIPPED_SET)):
            if isinstance(result, Failure):
                _fail(f"No score: {not_answered(result).message}")
            scores.append(result)
            if not as_json:
                print(_score_line(result), flush=True)
    totals = {name: sum(getattr(each, name) for each in scores) for name in TOTALS}
    totals["unusable_answers"] = sum(bool(each.failure) for each in scores)
    if as_json:
        _print_json({"model": named_model(), **totals, "examples": [asdict(each) for each in scores]})
    else:
        print(f"\n{named_model()} on {len(scores)} examples")
        print("\n".join(f"  {name.replace('_', ' '):<18}{count:>4}" for name, count in totals.items()))


def _score_line(score: "Score") -> str:
    faults = {"junk": score.junk, "wrongly ended": score.wrongly_ended, "refused": score.refused}
    notes = [f"{count} {name}" for name, count in faults.items() if count] + [score.failure]
    return (
        f"{score.name:<32}found {score.found} of {score.expected}  {', '.join(filter(None, notes))}".rstrip()
    )


@contextmanager
def _store(space: str | None) -> "Iterator[Space | None]":
    open_store()
    from memory.access import OPERATOR, find_space
    from memory.errors import CallerError

    try:
        yield None if space is None else find_space(OPERATOR, space)
    except CallerError as error:
        _fail(str(error))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, default=lambda moment: moment.isoformat()))


def _fail(message: str) -> NoReturn:
    print(_printable(message), file=sys.stderr)
    raise typer.Exit(1)
