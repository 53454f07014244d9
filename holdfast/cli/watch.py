"""`holdfast watch`: check recall against a space's questions."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from holdfast.agents.terminal import JsonOption, chosen_space, print_json, say
from holdfast.cli import _watch_text as text
from holdfast.cli._store import cannot_run, store
from memory.wording import one_line

if TYPE_CHECKING:
    from memory.models import Space, Watch
    from memory.watch.report import WatchReport

app = typer.Typer(
    help="Check recall against a space's questions.", no_args_is_help=True, add_completion=False
)

EXIT_CODES = {"holding": 0, "regressed": 1, "not_armed": 3}
BY = "cli"

SpaceOption = Annotated[
    str | None,
    typer.Option("--space", help="Default: HOLDFAST_SPACE, else this folder's project, else the only watch."),
]
ProfileOption = Annotated[str | None, typer.Option(help="A recall profile.")]
BudgetOption = Annotated[int | None, typer.Option(help="Characters in the block.")]


@app.command()
def on(space: SpaceOption = None, profile: ProfileOption = None, budget: BudgetOption = None) -> None:
    """Switch the watch on, at your agents' profile and budget. A new one gets suggested questions."""
    with store():
        from memory.watch import suggestions, switch

        watch = switch.switch_on(_space(space), profile, budget)
        used = switch.profile_of(watch)
        say(f"Watching {watch.space.name} with the profile {used.name}, at {used.budget:,} characters.")
        if watch.questions.exists():
            return
        if adopted := suggestions.adopt(watch.space):
            say(f"Questions suggested by its turns and memories: {adopted}.")
            say("Next: `holdfast watch run`, and if the result is as it should be, `holdfast watch accept`.")
        else:
            say("It has no questions, and no memory suggests one. Add some with `holdfast watch add`.")


@app.command()
def off(space: SpaceOption = None) -> None:
    """Switch the watch off. Its questions, journal and baseline stay."""
    with store():
        from memory.watch import switch

        switch.switch_off(chosen := _space(space))
        say(f"The watch of {chosen.name} is off.")


@app.command()
def add(
    ask: Annotated[str | None, typer.Argument(help="The question.")] = None,
    memory: Annotated[int | None, typer.Option(help="The id of the memory that it should get.")] = None,
    slot: Annotated[str, typer.Option(help="The slot whose value it should get.")] = "",
    words: Annotated[str, typer.Option("--text", help="Words that must stand in the block.")] = "",
    file: Annotated[Path | None, typer.Option(help="A YAML or JSON file of questions.")] = None,
    space: SpaceOption = None,
) -> None:
    """Add one question, or a file of them. Those that the watch has already are skipped."""
    if (ask is None) == (file is None) or (file and (memory or slot or words)):
        cannot_run("Give either a question with --memory, --slot or --text, or else --file.")
    with store():
        from memory.predicates import limits
        from memory.watch import question_file, questions

        if file is None:
            wanted = [questions.Wanted(ask or "", memory, slot, words)]
        else:
            wanted = question_file.parse(_read(file, limits.WATCH_FILE_BYTES + 1))
        added = questions.add(_space(space), wanted)
        say(
            f"Added {len(added)} of {len(wanted)}."
            + (" The rest were there." if len(added) < len(wanted) else "")
        )


@app.command()
def remove(
    ids: Annotated[list[int], typer.Argument(help="Ids of questions.")], space: SpaceOption = None
) -> None:
    """Take questions out of the watch."""
    with store():
        from memory.watch import questions

        questions.remove(_space(space), ids)
        say(f"Removed {len(set(ids))}.")


@app.command()
def suggest(
    space: SpaceOption = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="How many.")] = 12,
    adopt: Annotated[bool, typer.Option("--add", help="Add them to the watch.")] = False,
) -> None:
    """List questions drawn from the space's own turns and memories."""
    with store():
        from memory.watch import questions, suggestions

        chosen = _space(space)
        offered = suggestions.suggest(chosen, limit)
        for each in offered:
            say(f"{one_line(each.wanted.ask)}  ({each.why})")
            say(f"    #{each.memory.id} {one_line(each.memory.text, 100)}")
        if not offered:
            say("There is nothing to suggest: the space has no memory that the watch lacks.")
        elif adopt:
            say(f"Added {len(questions.add(chosen, [each.wanted for each in offered]))}.")


@app.command()
def run(
    space: SpaceOption = None,
    profile: ProfileOption = None,
    budget: Annotated[int | None, typer.Option(help="Try another budget. This raises no alert.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Ask every question now. Exits with 0 if holding, 1 if regressed, 3 if not armed."""
    with store(as_json):
        from memory.watch import journal
        from memory.watch.report import report

        watch = _watch(space, as_json)
        _finish(report(watch, journal.run(watch, by=BY, profile_name=profile, budget=budget)), as_json)


@app.command()
def status(space: SpaceOption = None, as_json: JsonOption = False) -> None:
    """Show the questions and the latest run, without running. Exits as `run` does."""
    with store(as_json):
        from memory.watch.report import report

        _finish(report(_watch(space, as_json)), as_json)


@app.command()
def accept(
    space: SpaceOption = None,
    run_id: Annotated[int | None, typer.Option("--run", help="Default: the latest that is no trial.")] = None,
    reason: Annotated[str, typer.Option(help="Why. Needed if the run lost a question.")] = "",
) -> None:
    """Make a run the baseline for its profile."""
    with store():
        from memory.watch import baseline, journal, switch

        accepted = baseline.accept(switch.watch_of(_space(space)), run_id, by=BY, reason=reason).run
        say(f"Run {accepted.id} is the baseline for {accepted.profile}.")
        say(f"It packed {accepted.packed} of {accepted.asked}.")
        if (verdict := journal.judge(accepted)).advice:
            say(f"{verdict.state.words.capitalize()}. {verdict.sentence} {verdict.advice}")


@app.command(name="journal")
def show_journal(
    space: SpaceOption = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many runs.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List past runs, newest first."""
    with store(as_json):
        from memory.watch import report, switch

        runs = report.history(switch.watch_of(_space(space)), limit)
        if as_json:
            print_json({"runs": [report.run_json(each) for each in runs]})
        else:
            text.say_journal(runs)


@app.command()
def tune(
    space: SpaceOption = None,
    profile: Annotated[list[str] | None, typer.Option(help="A profile to try. Repeatable.")] = None,
    budget: Annotated[list[int] | None, typer.Option(help="A budget to try. Repeatable.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what other budgets and profiles would pack for the same questions."""
    with store(as_json):
        from memory.watch import switch, tuning

        curves = tuning.curves(switch.watch_of(_space(space)), profile or (), budget or ())
        if as_json:
            print_json({"curves": [asdict(curve) for curve in curves]})
        else:
            text.say_curves(curves)


def _space(option: str | None) -> "Space":
    from memory.access import OPERATOR, find_space, space_or_none
    from memory.models import Space

    name = chosen_space(option)
    if option is None and not os.environ.get("HOLDFAST_SPACE") and not space_or_none(OPERATOR, name):
        watched = list(Space.objects.filter(watch__isnull=False)[:2])
        if len(watched) == 1:
            say(f"Space: {watched[0].name}, the only one with a watch.", err=True)
            return watched[0]
    return find_space(OPERATOR, name)


def _watch(option: str | None, as_json: bool) -> "Watch":
    """A space with no watch is one that is not armed."""
    from memory.watch import switch

    space = _space(option)
    if watch := switch.watch_or_none(space):
        return watch
    sentence, advice = f"The space {space.name} has no watch.", "Switch it on with `holdfast watch on`."
    if as_json:
        print_json({"space": space.name, "state": "not_armed", "sentence": sentence, "advice": advice})
    else:
        say(f"Watch not armed. {sentence} {advice}")
    raise typer.Exit(EXIT_CODES["not_armed"])


def _finish(report: "WatchReport", as_json: bool) -> None:
    if as_json:
        print_json(report.as_json())
    else:
        text.say_report(report)
    raise typer.Exit(EXIT_CODES[report.verdict.state])


def _read(file: Path, most: int) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(most)
    except OSError as error:
        cannot_run(f"{file} cannot be read: {error.strerror}.")
