"""`python -m benchmarks.redaction` scores redaction on the labelled lines, or lists what it changes in files."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.redaction.lines import Line, ordinary_lines, secret_lines
from memory.predicates.redaction import REDACTED, clean, clean_json


def is_right(line: Line) -> bool:
    """A secret is caught only if one mark stands for the whole of it."""
    cleaned = clean(line.text)
    if not line.secret:
        return cleaned == line.text
    before, _, after = line.text.partition(line.secret)
    kept_before, mark, kept_after = cleaned.partition(REDACTED)
    return bool(mark) and before.startswith(kept_before) and after.endswith(kept_after.split(REDACTED)[-1])


def score(*, held_out: bool, show_errors: bool) -> None:
    cells = ["held out" if held_out else "tuning"]
    for lines, counted in ((secret_lines(), True), (ordinary_lines(), False)):
        part = [line for line in lines if line.held_out == held_out]
        count = sum(is_right(line) == counted for line in part)
        cells.append(f"{count:,} of {len(part):,} ({count / len(part):.1%})")
        for line in part if show_errors else ():
            if not is_right(line):
                print(f"{line.section}: {line.text!r} -> {clean(line.text)!r}")
    print(f"| {' | '.join(cells)} |")


def list_changes(paths: list[Path]) -> None:
    """Each distinct changed line once. A JSONL file is cleaned as JSON, any other line by line."""
    changes: Counter[tuple[str, str]] = Counter()
    total = 0
    for path in paths:
        for row in path.read_text(encoding="utf-8", errors="replace").split("\n"):
            value = json.loads(row) if path.suffix == ".jsonl" and row else row
            for before, after in zip(_strings(value), _strings(clean_json(value)), strict=True):
                old, new = before.splitlines(), after.splitlines()
                total += len(old)
                pairs = zip(old, new, strict=True) if len(old) == len(new) else [(before, after)]
                changes.update(pair for pair in pairs if pair[0] != pair[1])
    for (before, after), count in changes.items():
        print(f"{count}× {before.strip()[:200]!r}\n   {after.strip()[:200]!r}")
    print(f"{changes.total():,} of {total:,} lines changed")


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="list the changes in these, and score nothing")
    parser.add_argument(
        "--tuning", action="store_true", help="score only the tuning part, and show its errors"
    )
    options = parser.parse_args()
    if options.files:
        list_changes(options.files)
        return
    print("| part | secrets caught | ordinary lines changed |\n|---|---|---|")
    score(held_out=False, show_errors=options.tuning)
    if not options.tuning:
        score(held_out=True, show_errors=False)


if __name__ == "__main__":
    main()
