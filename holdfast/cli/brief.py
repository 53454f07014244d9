"""`holdfast brief`: what needs attention, and what happened yesterday."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from holdfast.agents.terminal import JsonOption, print_json, say
from holdfast.cli._store import served_store
from memory.wording import counted, one_line

if TYPE_CHECKING:
    from memory.health.brief import Brief
    from memory.health.learned import Learned

app = typer.Typer(add_completion=False)

WIDTH = 100


@app.command()
def brief(
    space: Annotated[str, typer.Option(help="Only this space and those under it.")] = "",
    day: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Print the brief that was kept on this day.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Print the morning brief, as of now."""
    with served_store(as_json):
        from memory.health.brief import read
        from memory.predicates.validation import checked_prefix

        written = read(day.date() if day else None, checked_prefix(space, "space"))
        if as_json:
            print_json(written.as_json())
            return
        say(f"Brief for {written.day:%A %Y-%m-%d}. {written.headline}")
        for finding in written.findings:
            say(f"  {finding.severity:<8} {one_line(finding.sentence)}")
            if finding.advice:
                say(f"  {'':<8} {finding.advice}")
        _say_watches(written)
        _say_extraction(written)
        _say_learned(f"Learned on {written.yesterday}", written.learned, written.texts())
        if written.learned_today:
            _say_learned("Since midnight", written.learned_today, written.texts())


def _say_watches(written: "Brief") -> None:
    say("\nWatch")
    for line in written.watches:
        figures = f"Retrieved {line.retrieved} of {line.asked}, packed {line.packed}."
        say(f"  {line.space}: {line.state.words}. {figures if line.asked else line.sentence}")
    if not written.watches:
        say("  No space is watched. `holdfast watch on --space NAME` starts a watch.")


def _say_extraction(written: "Brief") -> None:
    state = written.extraction
    say("\nExtraction")
    if state.model:
        say(f"  {state.model}: {state.headline}.")
        say(f"  Conversations waiting: {state.waiting}, parked: {state.parked}.")
    else:
        say("  No model is named.")
    if state.model or state.calls_yesterday:
        say(
            f"  Yesterday: {counted(state.calls_yesterday, 'model call')}, {state.tokens_yesterday:,} tokens."
        )


def _say_learned(heading: str, learned: "list[Learned]", whole: dict[int, str]) -> None:
    say(f"\n{heading}")
    texts = {memory: one_line(text, WIDTH) for memory, text in whole.items()}
    for each in learned:
        kinds = (counted(each.notes, "note"), counted(each.facts, "fact"), counted(each.quotes, "quote"))
        say(f"  {each.space}: {', '.join(kinds)}; {each.revised:,} revised")
        for memory in each.examples:
            say(f"    new  {texts.get(memory, '(erased)')}")
        for revision in each.revisions:
            say(f"    was  {texts.get(revision.old, '(erased)')}")
            say(f"    now  {texts.get(revision.new, '(erased)')}")
    if not learned:
        say("  Nothing.")
