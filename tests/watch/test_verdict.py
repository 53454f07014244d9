import pytest

from memory.watch.results import Mark, QuestionResult, holds
from memory.watch.verdict import compare

LETTERS = {
    "f": Mark.FOUND,
    "c": Mark.CUT_BY_BUDGET,
    "n": Mark.NOT_RETURNED,
    "r": Mark.RETIRED,
    "l": Mark.LEFT_OUT,
}


def results(letters):
    """A letter for each question. A capital ran on keywords only, and a dash was not in the run."""
    return {
        number: QuestionResult(number, LETTERS[letter.lower()], semantic=letter.islower())
        for number, letter in enumerate(letters)
        if letter != "-"
    }


@pytest.mark.parametrize(
    ("before", "now", "state"),
    [
        pytest.param("ffff", "ffff", "holding", id="unchanged"),
        pytest.param("ffff", "cfff", "holding", id="one-loss"),
        pytest.param("ffff", "cnff", "regressed", id="two-losses"),
        pytest.param("ffcc", "ccff", "regressed", id="gains-do-not-cancel"),
        pytest.param("ffff", "CCff", "holding", id="other-search-mode"),
        pytest.param("fffff", "FFFff", "not_armed", id="under-half"),
        pytest.param("ff---", "fffff", "not_armed", id="mostly-new"),
        pytest.param("ffff", "rrff", "holding", id="retired"),
        pytest.param("fffff", "rrrff", "not_armed", id="mostly-retired"),
        pytest.param("rrrff", "rrrff", "holding", id="retired-before-the-baseline"),
        pytest.param("fccc", "cccc", "not_armed", id="could-never-alert"),
        pytest.param(None, "ffff", "not_armed", id="no-baseline"),
    ],
)
def test_the_state(before, now, state):
    assert compare(range(len(now)), results(now), before and results(before)).state == state


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("It is on Port\n  80.", "port 80", True),
        ("It is on port 8080.", "port 80", False),
        ("We run version 3.1", "version 3", False),
        ("The support desk", "port", False),
        ("仓库的备用钥匙放在蓝色抽屉里", "蓝色抽屉", True),
        ("Use a (b+) c", "(b+)", True),
    ],
)
def test_words_match_whole(text, words, expected):
    assert holds(text, words) is expected


@pytest.mark.parametrize(
    ("now", "packs_less", "state"),
    [("llff", True, "not_armed"), ("llff", False, "regressed"), ("lnnf", True, "regressed")],
)
def test_packing_less_on_purpose_is_told_from_a_regression(now, packs_less, state):
    verdict = compare(range(4), results(now), results("ffff"), packs_less=packs_less)
    assert (verdict.state, "on purpose" in verdict.sentence) == (state, state == "not_armed")
