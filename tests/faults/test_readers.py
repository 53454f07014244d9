"""Rules about reading that no other test turned red for."""

import pytest

from console.pages import charts
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.recall.ranking.shortlist import LEAST_DEPTH

pytestmark = pytest.mark.sqlite
LADDER = "The ladder is in the garage."


def test_a_filter_applies_before_the_nearest_by_meaning_are_taken(api):
    nearer = [Draft(f"When can I see doctor {number}?") for number in range(LEAST_DEPTH + 10)]
    submit("s", nearer, lane="chat", writer="test")
    api.flush()
    api.remember("The physician's surgery opens at nine", category="hours")
    assert "surgery" in api.recall("when can I see a doctor?", filter={"category": "hours"})["block"]


def test_a_trial_gets_the_block_that_a_turn_gets(api, keyword_only):
    api.remember(LADDER)
    trial, turn = (api.recall("ladder", trial=trial)["block"] for trial in (True, False))
    assert LADDER in trial == turn


def test_a_charts_label_is_no_markup():
    assert charts.label("<a href=x>lane</a>") == "&lt;a href=x&gt;lane&lt;/a&gt;"
