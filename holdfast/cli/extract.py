"""`holdfast extract`: see what waits for a model, steer it, and score it."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_jsonable_python

from holdfast.agents.terminal import JsonOption, print_json, say
from holdfast.cli._store import cannot_run, served_store, store
from memory.wording import counted, one_line

if TYPE_CHECKING:
    from memory.access import Scope
    from memory.extraction.history import HistorySize
    from memory.extraction.scoring import Score

app = typer.Typer(
    help="Steer and score extraction by a language model.", no_args_is_help=True, add_completion=False
)

SpaceName = Annotated[str | None, typer.Option("--space", help="One space. All of them by default.")]


@app.command()
def status(space: SpaceName = None, as_json: JsonOption = False) -> None:
    """The model's health, today's tokens, and the conversations that are parked."""
    with served_store(as_json):
        from memory.extraction import ledger
        from memory.llm import spend
        from memory.llm.health import model_health

        chosen, health, budgets = _space(space), model_health(), spend.today()
        counts, parked = ledger.state_counts(chosen), ledger.rows(chosen, ledger.LedgerState.PARKED)
    if as_json:
        print_json(
            to_jsonable_python({**asdict(health), "ledger": counts, "budgets": budgets, "parked": parked})
        )
        return
    say(f"Model: {health.model}, {health.headline}" if health.model else f"Model: {health.headline}")
    for sentence in filter(None, (health.detail, health.advice)):
        say(f"  {sentence}")
    say("Tokens today: " + ", ".join(f"{use.name} {use.used:,} of {use.limit:,}" for use in budgets))
    tally = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    say(f"Conversations: {tally or 'none'}")
    for row in parked:
        say("  " + one_line(f"Parked, id {row.id}: “{row.conversation}” in {row.space}. {row.why}"))
    if parked:
        say("`holdfast extract retry` tries again, and `holdfast extract skip ID` passes over that message.")


@app.command("history")
def history_(
    space: SpaceName = None,
    start: Annotated[bool, typer.Option("--start", help="Extract it, newest first.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop extracting it.")] = False,
    as_json: JsonOption = False,
) -> None:
    """The size of the history (imports, and what came before a model was named)."""
    if start and stop:
        cannot_run("Give --start or --stop, not both.", as_json=as_json)
    with served_store(as_json):
        from memory.extraction import history

        chosen = _space(space)
        if start or stop:
            (history.start if start else history.stop)(chosen)
        size = history.size(chosen)
    if as_json:
        print_json(asdict(size))
    elif size.conversations:
        _say_history(size)
    else:
        say("There is no history left to extract.")


@app.command()
def retry(space: SpaceName = None) -> None:
    """Try parked conversations again, and probe a paused model now."""
    with served_store():
        from memory.extraction import ledger
        from memory.llm import pauses

        retried = ledger.retry(_space(space))
        pauses.probe_now()
        say(f"Trying {counted(retried, 'parked conversation')} again." if retried else "Nothing is parked.")
        if pauses.model_pause():
            say("The paused model is probed now.")


@app.command()
def skip(id: Annotated[int, typer.Argument(min=1, help="As `holdfast extract status` shows it.")]) -> None:
    """Pass over the one message that a conversation is parked at."""
    with store():
        from memory.extraction import ledger

        if not ledger.skip(id):
            cannot_run(f"Nothing is parked with the id {id}.")
    say("Skipped one message. Extraction goes on after it.")


@app.command("test")
def test_() -> None:
    """Try this shell's HOLDFAST_MODEL on one made-up message. It stores no memory."""
    with store():
        from memory.extraction.trial import try_model

        trial = try_model()
    if not trial.passed:
        cannot_run(one_line(trial.report))
    say(one_line(trial.report))


@app.command()
def score(
    labelled_set: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="JSONL. The shipped set by default.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score this shell's HOLDFAST_MODEL on a labelled set. It spends tokens and stores no memory."""
    scores: list[Score] = []
    with store(as_json):
        from memory.extraction import scoring
        from memory.llm.setup import named_model
        from memory.predicates.failures import Failure

        for result in scoring.score_each(scoring.load_examples(labelled_set or scoring.SHIPPED_SET)):
            if isinstance(result, Failure):
                cannot_run(f"No score ({result.cause}): {result.detail}", result.cause, as_json)
            scores.append(result)
            if not as_json:
                say(_score_line(result))
    totals = scoring.totals_of(scores)
    if as_json:
        print_json({"model": named_model(), **totals, "examples": [asdict(each) for each in scores]})
    else:
        say(f"\n{named_model()} on {counted(len(scores), 'example')}")
        say("\n".join(f"  {name.replace('_', ' '):<18}{count:>4}" for name, count in totals.items()))


def _space(name: str | None) -> "Scope":
    from memory.access import OPERATOR, find_space

    return OPERATOR if name is None else find_space(OPERATOR, name)


def _say_history(size: "HistorySize") -> None:
    from memory.llm.setup import named_model
    from memory.predicates.model_budget import Budget

    amounts = (counted(size.conversations, "conversation"), counted(size.messages, "message"))
    say(f"History: {', '.join(amounts)}, {size.characters:,} characters.")
    days = counted(size.days, "day") if size.days else "never done"
    say(
        f"About {size.tokens:,} tokens: {days} at {Budget.HISTORY.limit:,} a day ({Budget.HISTORY.variable})."
    )
    if size.asked == size.conversations:
        say("It is being extracted, newest first. `--stop` ends that.")
    else:
        say(f"You have asked for {size.asked or 'none'} of them. `--start` asks for all.")
    if not named_model():
        say("Nothing is extracted until the server is started with HOLDFAST_MODEL.")


def _score_line(score: "Score") -> str:
    faults = {"junk": score.junk, "wrongly ended": score.wrongly_ended, "refused": score.refused}
    notes = [f"{count} {name}" for name, count in faults.items() if count] + [score.failure]
    line = f"{score.name:<32}found {score.found} of {score.expected}  {', '.join(filter(None, notes))}"
    return line.rstrip()
