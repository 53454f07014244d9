"""Exits 1 unless each guard's test is green on the whole code, and red with that guard broken."""

import argparse
import sys
import time
from collections import Counter

from benchmarks.guards.catalogue import ROOT, guards, misfit
from benchmarks.guards.mutations import Guard
from benchmarks.guards.trying import Copy, Run

RED = "red"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/guards", description=__doc__)
    parser.add_argument("words", nargs="*", help="only guards whose name or place holds one of these")
    parser.add_argument(
        "--list", action="store_true", help="show the guards and their tests, and run nothing"
    )
    parser.add_argument(
        "--verbose", action="store_true", help="show why each test failed, or all of its output"
    )
    asked, started = parser.parse_args(), time.monotonic()
    with Copy(ROOT) as copy:
        words = asked.words or [""]
        chosen = [
            one for one in guards(copy.root) if any(word in f"{one.name} {one.place}" for word in words)
        ]
        if not chosen:
            parser.error("no guard matches")
        if asked.list:
            print(*(f"{guard.name}\n    {guard.place}\n    tests/{guard.test}" for guard in chosen), sep="\n")
            return 0
        whole = copy.run(sorted({guard.test for guard in chosen if not misfit(guard, copy.root)}))
        red = Counter[str]()
        for guard in chosen:
            verdict, output = _try(guard, copy, whole)
            print(f"{verdict:<6} {guard.name}", flush=True)
            red[guard.group] += verdict == RED
            if asked.verbose:
                print(output)
    print(*(f"{group}: {count}" for group, count in red.items()), sep=", ")
    print(f"{red.total()} of {len(chosen)} guards turned a test red, in {time.monotonic() - started:.0f} s.")
    return 0 if red.total() == len(chosen) else 1


def _try(guard: Guard, copy: Copy, whole: Run) -> tuple[str, str]:
    if problem := misfit(guard, copy.root):
        return f"ERROR ({problem})", ""
    if guard.test not in whole.passed - whole.failed:
        return "ERROR (its test is not green on the whole code)", whole.output
    with copy.broken(guard):
        run = copy.run([guard.test], "--exitfirst")
    if run.accident:
        return f"ERROR ({run.accident})", run.output
    if guard.test in run.failed:
        return RED, f"       {run.reason:.160}"
    return "GREEN" if guard.test in run.passed else "ERROR (its test did not run to its end)", run.output


if __name__ == "__main__":
    sys.exit(main())
