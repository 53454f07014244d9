"""What is read from servers that do not enforce the schema."""

import json

import pytest

from memory.extraction.prompts.facts_answer import Answer
from memory.llm.answers import UnreadableAnswer, read_answers
from tests.support.anthropic_standin import change

ONE, TWO = (json.dumps({"changes": [change(text, [1])]}) for text in ("The van is {blue}.", "It has a dent."))


def changes_in(text):
    return [each for answer in read_answers(text, Answer) for each in answer.changes]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (f"From message [1]:\n```json\n{ONE}\n```", ["The van is {blue}."]),
        (f"{ONE}{TWO}", ["The van is {blue}.", "It has a dent."]),
        (f"<think>Is {{this}} a fact?</think>{ONE}", ["The van is {blue}."]),
        (ONE.replace("{blue}", "\\ud83c\\u0000blue"), ["The van is \ufffdblue."]),
        (json.dumps([change("It has a dent.", [1])], indent=2), ["It has a dent."]),
        ("```json\n[]\n```", []),
    ],
)
def test_json_is_read_in_any_wrapping(text, read):
    assert [each.text for each in changes_in(text)] == read


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The user owns a van.",
        f"{ONE}\n{TWO[:-30]}",
        f"[{json.dumps(change('A whole fact in a list that stops.', [1]))}, ",
        '{"facts": ["The van is blue."]}',
        '{"changes": [{"action": "add", "fact": "The van is blue.", "cites": [1]}]}',
        '{"changes": [{"action": "add", "memory_id": "Tuesday", "text": "The van is blue."}]}',
        '{"changes": [{"action": "merge", "text": "The van is blue.", "cites": [1]}]}',
    ],
)
def test_an_answer_that_may_hide_a_fact_is_unreadable(text):
    with pytest.raises(UnreadableAnswer) as error:
        changes_in(text)
    assert "van" not in str(error.value)


def test_malformed_trimmings_do_not_cost_the_fact():
    sloppy = {
        "action": "Add",
        "text": "Kiln needs Redis.",
        "cites": "2",
        "date": 2021,
        "category": None,
        "entities": ["Kiln", {"name": "Redis", "kind": None}, 7],
        "relations": [["Kiln", "needs", "Redis"], {"subject": "Kiln"}],
        "questions": "What does Kiln need?",
    }
    (read,) = changes_in(json.dumps({"changes": [sloppy]}))
    assert (read.action, read.cites, read.date, read.relations) == ("add", [2], "", [])
    assert [entity.name for entity in read.entities] == ["Kiln", "Redis"]
    assert read.questions == ["What does Kiln need?"]
