"""Something that an operator should know."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

PIPELINE_PAGE = "/pipeline/"


class Severity(StrEnum):
    PROBLEM = "problem"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """`key` and `space` stay the same for as long as the trouble lasts. `link` is a path in the console."""

    key: str
    severity: Severity
    sentence: str
    advice: str
    link: str = ""
    space: str = ""


@dataclass(frozen=True)
class Check:
    """One of the doctor's checks."""

    name: str
    # What was looked at.
    summary: str
    findings: tuple[Finding, ...] = ()
    ran: bool = True

    @property
    def status(self) -> str:
        severities = {finding.severity for finding in self.findings}
        worst = (each.value for each in (Severity.PROBLEM, Severity.WARNING) if each in severities)
        return next(worst, "ok") if self.ran else "skipped"


def worst_first(found: Iterable[Finding]) -> list[Finding]:
    return sorted(found, key=lambda finding: list(Severity).index(finding.severity))
