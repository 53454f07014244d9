"""`holdfast doctor`: check the installation, and repair what is derived."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from holdfast.agents.terminal import JsonOption, print_json, say
from holdfast.server.boot import load_django, open_store
from memory.health.finding import Check, Finding, Severity
from memory.wording import counted, one_line

app = typer.Typer(add_completion=False)

MARGIN = " " * 21
STEPS = (
    ("settings", load_django, "Correct it, and run the doctor again."),
    ("database", open_store, "Check that the database is up, and HOLDFAST_DATABASE_URL or HOLDFAST_HOME."),
)


@app.command()
def doctor(
    repair: Annotated[bool, typer.Option(help="Build again what is derived and found wrong.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Check the installation, and repair what is derived. Exits with 1 if a problem remains."""
    checks = []
    for check in _checks(repair):
        checks.append(check)
        if not as_json:
            _say_check(check)
    problems = sum(finding.severity is Severity.PROBLEM for check in checks for finding in check.findings)
    if as_json:
        print_json(
            {"problems": problems, "checks": [asdict(check) | {"status": check.status} for check in checks]}
        )
    else:
        say(f"\n{counted(problems, 'problem')}." if problems else "\nNo problems.")
    raise typer.Exit(1 if problems else 0)


def _checks(repair: bool) -> Iterator[Check]:
    for name, step, advice in STEPS:
        try:
            step()
        except SystemExit as stop:
            yield Check(name, "cannot be used", (Finding(name, Severity.PROBLEM, str(stop.code), advice),))
            yield Check("the rest", f"not checked without the {name}", ran=False)
            return
    from memory.health.doctor import checkup
    from memory.llm.setup import adopt_served_options

    adopt_served_options()
    yield from checkup(repair=repair)


def _say_check(check: Check) -> None:
    say(f"{check.status:<8} {check.name:<11} {check.summary}")
    for finding in check.findings:
        say(f"{MARGIN}{one_line(finding.sentence)}")
        if finding.advice:
            say(f"{MARGIN}→ {finding.advice}")
