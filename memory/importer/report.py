"""What an import did, as figures and as the lines that it ends with."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from memory.formats.records import Json
from memory.importer.fates import Correction, Fate
from memory.wording import counted

# The fates that a report names only if any item came to them.
_RARER_FATES = {
    Fate.REVISED: "revised",
    Fate.RETIRED: "retired",
    Fate.MERGED: "merged",
    Fate.WAITING: "waiting for the flush",
    Fate.HELD: "held back",
    Fate.ERASED: "erased earlier",
}
_KEPT_PROBLEMS = 1_000
_SHOWN_PROBLEMS = 50
_SHOWN_SPACES = 30
_SHOWN_PLACES = 3


@dataclass
class ImportReport:
    dry_run: bool = False
    formats: Counter[str] = field(default_factory=Counter)
    # Counts by fate, and by kind of item for those added.
    totals: Counter[str] = field(default_factory=Counter)
    added: Counter[str] = field(default_factory=Counter)
    # For each space: the counts by fate, the bytes added, and the room that the daily ceiling left.
    spaces: dict[str, dict[str, int]] = field(default_factory=dict)
    sources: dict[str, list[str]] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_at: dict[str, list[str]] = field(default_factory=dict)
    unreadable: list[Json] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # For each file: whether anything of it was taken. False for one that has given only errors.
    taken_from: dict[str, bool] = field(default_factory=dict)
    # Files of which nothing was read, each with the cause.
    refused: list[Json] = field(default_factory=list)

    def count(self, space: str, outcome: str, kind: str, size: int) -> None:
        self.totals[outcome] += 1
        figures = self.spaces.setdefault(space, {})
        figures[outcome] = figures.get(outcome, 0) + 1
        figures["bytes"] = figures.get("bytes", 0) + size
        if size and figures["bytes"] > figures.get("room", figures["bytes"]):
            figures["over_ceiling"] = figures.get("over_ceiling", 0) + 1
        if outcome == "added":
            self.added[kind] += 1

    def correct(self, corrections: Iterable[Correction]) -> None:
        """Move items to the fate that the flush gave them. Once, when everything has been sent."""
        for each in corrections:
            figures = self.spaces.setdefault(each.space, {})
            for fate, change in ((each.foreseen, -each.count), (each.fate, each.count)):
                if fate == Fate.SKIPPED:
                    self.skipped[each.cause] += change
                    continue
                self.totals[fate] += change
                figures[fate] = figures.get(fate, 0) + change
                self.added[each.kind] += change * (fate == Fate.ADDED)
        self.totals, self.added = +self.totals, +self.added

    def add_source(self, source: str, space: str) -> None:
        known = self.sources.setdefault(space, [])
        if len(known) <= _SHOWN_PLACES and source not in known:
            known.append(source)

    def skip(self, cause: str, file: str, line: int) -> None:
        self.skipped[cause] += 1
        places = self.skipped_at.setdefault(cause, [])
        if len(places) < _SHOWN_PLACES and _place(file, line) not in places:
            places.append(_place(file, line))

    def add_unreadable(self, cause: str, file: str, line: int) -> None:
        self.totals["unreadable"] += 1
        self.taken_from.setdefault(file, False)
        if len(self.unreadable) < _KEPT_PROBLEMS:
            self.unreadable.append({"file": file, "line": line or None, "cause": cause})

    def refuse(self, cause: str, file: str) -> None:
        """The file counts as one unreadable item."""
        self.totals["unreadable"] += 1
        self.taken_from[file] = False
        if len(self.refused) < _KEPT_PROBLEMS:
            self.refused.append({"file": file, "line": None, "cause": cause})

    def notice(self, text: str) -> None:
        if len(self.notices) < _KEPT_PROBLEMS:
            self.notices.append(text)

    def is_complete(self) -> bool:
        """False if a file was lost, whole or from some point. Single damaged lines are normal in transcripts."""
        return all(self.taken_from.values()) and not (self.totals["cut_short"] or self.totals["held"])

    def summary(self) -> Json:
        """What `--json` prints."""
        return {
            "dry_run": self.dry_run,
            **{fate.value: self.totals[fate] for fate in Fate},
            "skipped": self.skipped.total(),
            "formats": self.formats,
            "spaces": self.spaces,
            "sources": self.sources,
            "skipped_by_cause": self.skipped,
            "problems": self.refused + self.unreadable,
            "refused": [problem["file"] for problem in self.refused],
            "notices": self.notices,
        }

    def to_json(self) -> Json:
        return dict(vars(self))

    @classmethod
    def from_json(cls, stored: Json) -> "ImportReport":
        counters = {name for name, value in vars(cls()).items() if isinstance(value, Counter)}
        fields: dict[str, Any] = {k: Counter(v) if k in counters else v for k, v in stored.items()}
        return cls(**fields)

    def headline(self) -> str:
        added = ", ".join(counted(count, kind) for kind, count in self.added.items()) or "nothing"
        parts = [f"{'Would add' if self.dry_run else 'Added'} {added}"]
        parts += (f"{self.totals[key]:,} {words}" for key, words in _RARER_FATES.items() if self.totals[key])
        parts.append(f"{self.totals['repeated']:,} already there")
        parts.append(f"{self.skipped.total():,} skipped")
        parts.append(f"{self.totals['unreadable']:,} unreadable")
        return "; ".join(parts) + "."

    def lines(self) -> list[str]:
        return [*self.details(), self.headline()]

    def details(self) -> Iterator[str]:
        if files := ", ".join(counted(count, f"{name} file") for name, count in self.formats.items()):
            yield f"Read {files}."
        yield from self._space_lines()
        for cause, count in self.skipped.most_common():
            places = self.skipped_at.get(cause, [])
            shown = ", ".join(places) + (", ..." if count > len(places) else "")
            yield f"Skipped {count:,}: {cause}" + (f" ({shown})" if places else "")
        for problem in self.refused[:_SHOWN_PROBLEMS]:
            yield f"Refused: {problem['file']}: {problem['cause']}"
        for problem in self.unreadable[:_SHOWN_PROBLEMS]:
            yield f"Unreadable: {_place(problem['file'], problem['line'])}: {problem['cause']}"
        named = len(self.refused[:_SHOWN_PROBLEMS]) + len(self.unreadable[:_SHOWN_PROBLEMS])
        if self.totals["unreadable"] > named:
            yield f"Unreadable: {self.totals['unreadable'] - named:,} more."
        yield from (f"Note: {notice}" for notice in self.notices[:_SHOWN_PROBLEMS])
        yield from self._ceiling_lines()

    def _space_lines(self) -> Iterator[str]:
        shown = list(self.spaces.items())[: None if self.dry_run else _SHOWN_SPACES]
        for space, figures in shown:
            sources = self.sources.get(space, [])
            named = ", ".join(sources[:_SHOWN_PLACES]) + (", ..." if len(sources) > _SHOWN_PLACES else "")
            counts = f"{figures.get('added', 0):,} new, {figures.get('repeated', 0):,} already there"
            yield f"  {named} -> {space}: {counts}" if named else f"  {space}: {counts}"
        if len(self.spaces) > len(shown):
            yield f"  and {counted(len(self.spaces) - len(shown), 'more space')}"

    def _ceiling_lines(self) -> Iterator[str]:
        for space, figures in self.spaces.items():
            if figures.get("held"):
                yield (
                    f"The daily ceiling of {space} held back {counted(figures['held'], 'row')}. "
                    "Import the file again tomorrow, or raise the ceiling with `holdfast space`."
                )
            elif figures.get("over_ceiling"):
                items = counted(figures["over_ceiling"], "item")
                excess = _size(figures["bytes"] - figures["room"])
                yield (
                    f"The daily ceiling of {space} will hold back about {items} "
                    f"({excess}) until a later day, or until it is raised with `holdfast space`."
                )
        limited = any(figures.get("held") or figures.get("over_ceiling") for figures in self.spaces.values())
        if self.dry_run and not limited and any("room" in figures for figures in self.spaces.values()):
            yield "The daily ceiling will hold nothing back."


def _place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size:,} bytes"
