"""`scripts/guards` takes minutes. These keep its list true in between."""

from dataclasses import replace
from pathlib import Path

from benchmarks.guards.catalogue import ROOT, guards, misfit
from benchmarks.guards.mutations import skips

GUARDS = guards(ROOT)


def test_every_mutation_applies_and_every_named_test_exists():
    assert {guard.name: problem for guard in GUARDS if (problem := misfit(guard, ROOT))} == {}


def test_an_entry_that_has_gone_stale_is_noticed():
    guard = GUARDS[0]
    assert "no function" in misfit(replace(guard, place=f"{guard.place}_renamed"), ROOT)
    assert "no function" in misfit(replace(guard, test=f"{guard.test}_renamed"), ROOT)
    assert "nothing to change" in misfit(replace(guard, mutation=skips("renamed")), ROOT)


def test_every_module_of_predicates_and_every_rule_has_a_guard():
    modules = {path.relative_to(ROOT) for path in ROOT.glob("memory/predicates/[a-z]*.py")}
    # The limits are only numbers: what holds a writer to them is in `validation`.
    assert modules - {Path("memory/predicates/limits.py")} <= {guard.path for guard in GUARDS}
    assert {f"rule {number}" for number in range(1, 13)} <= {guard.group for guard in GUARDS}
