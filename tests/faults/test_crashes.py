import os
from importlib import import_module

import pytest

from benchmarks.crashes.boundaries import AREAS, ESSENTIAL
from benchmarks.crashes.trial import Plan, run_trial


@pytest.mark.parametrize(
    "postgres_url",
    [
        pytest.param("", id="sqlite"),
        pytest.param(os.environ.get("TEST_DATABASE_URL"), id="postgresql", marks=pytest.mark.postgres),
    ],
)
def test_kills_on_both_sides_of_each_essential_write_lose_and_double_nothing(tmp_path, postgres_url):
    # A run would wait a long time for a function that has been renamed.
    assert [place for place in ESSENTIAL if not hasattr(import_module(place[0]), place[1])] == []
    plan = Plan(tmp_path, seed=1, kills=30, random_kills_per_sweep=8, only_essential=True)
    report = run_trial(plan, postgres_url)
    assert report.findings == [], plan.log.read_text()
    assert set(report.kills) >= set(AREAS)
