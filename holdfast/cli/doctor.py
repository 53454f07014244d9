"""`holdfast doctor`: check the installation, and repair what is derived."""

import sys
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
OFFER = "\nRedact these secrets for good? Each memory that holds one gets a new id, and its space's receipts are purged"
STEPS = (
    ("settings", load_django, "Correct it, and run the doctor again."),
    ("database", open_store, "Check that the database is up, and HOLDFAST_DATABASE_URL or HOLDFAST_HOME."),
)


@app.command()
def doctor(
    repair: Annotated[bool, typer.Option(help="Build again what is derived and found wrong.")] = True,
    secrets: Annotated[
        bool, typer.Option(help="Read all stored text for secrets that redaction missed.")
    ] = True,
    redact: Annotated[bool, typer.Option("--redact", help="Take those secrets out, without asking.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the installation, and repair what is derived. Exits with 1 if a problem remains."""
    checks = []
    for check in _checks(repair, secrets or redact):
        checks.append(check)
        if not as_json:
            _say_check(check)
    problems = sum(finding.severity is Severity.PROBLEM for check in checks for finding in check.findings)
    has_secrets = any(check.name == "secrets" and check.findings for check in checks)
    may_ask = repair and not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    redacted = _redact() if has_secrets and (redact or (may_ask and typer.confirm(OFFER))) else None
    if as_json:
        listed = [asdict(check) | {"status": check.status} for check in checks]
        print_json({"problems": problems, "checks": listed, "redacted": redacted})
    else:
        if redacted:
            say(f"\n{redacted}")
        say(f"\n{counted(problems, 'problem')}." if problems else "\nNo problems.")
    raise typer.Exit(1 if problems else 0)


def _checks(repair: bool, secrets: bool) -> Iterator[Check]:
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
    yield from checkup(repair=repair, secrets=secrets)


def _redact() -> str:
    from memory import purge
    from memory.health import stored_secrets
    from memory.models import Purge
    from memory.outcomes import Done

    said = stored_secrets.redact()
    # A query to a space that does not exist owes no purge, but its old bytes must go too.
    if not Purge.objects.exists() and purge.scrub_databases():
        return said
    while isinstance(purge.purge_owed(), Done):
        if not Purge.objects.exists():
            return said
    return f"{said} Copies in the index and the database's files remain until the server's next purge."


def _say_check(check: Check) -> None:
    say(f"{check.status:<8} {check.name:<11} {check.summary}")
    for finding in check.findings:
        say(f"{MARGIN}{one_line(finding.sentence)}")
        if finding.advice:
            say(f"{MARGIN}→ {finding.advice}")
