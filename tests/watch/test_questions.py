from datetime import timedelta

import pytest
from django.utils import timezone

from memory.errors import Invalid, NotFound
from memory.intake import changes, erasure
from memory.models import Conversation, Memory, Question, Space
from memory.purge import purge_owed
from memory.recall import receipts
from memory.watch import question_file, questions, suggestions, switch
from memory.watch.questions import Wanted
from memory.watch.report import report
from tests.watch.pottery import FACTS, marks, memory_with, run_now, store_notes


def test_a_question_follows_its_memory_through_revisions(armed):
    second = changes.edit(memory_with("1260"), "test", text="The gas kiln is fired to 1280 degrees.")
    third = changes.edit(second, "test", text="The gas kiln is fired to 1300 degrees.")
    run = run_now(armed)
    assert (run.results[0]["mark"], run.results[0]["memory"]) == ("found", third.id)
    assert report(armed).rows[0].expects == third.text
    assert questions.add(armed.space, [Wanted(ask, text=words) for _, ask, words in FACTS]) == []


def test_a_retired_or_expired_memory_is_no_regression(armed):
    changes.retire(memory_with("1260"), "test")
    changes.edit(memory_with("Marlow"), "test", expires_at=timezone.now() - timedelta(seconds=1))
    run = run_now(armed)
    assert (marks(run), run.state) == (["retired", "retired", "found", "found"], "holding")
    changes.restore(memory_with("1260"), "test")
    assert marks(run_now(armed))[0] == "found"


def test_an_erasure_takes_the_question_with_it(armed):
    erasure.erase_memory(memory_with("Marlow"), "test")
    assert "clay" not in str(report(armed).as_json())
    purge_owed()
    assert [question.phrase for question in questions.questions_of(armed.space)] == [
        "1260 degrees",
        "behind the calendar",
        "nine people",
    ]


def test_a_question_from_a_turn_goes_when_its_conversation_is_erased(space, api):
    api.capture("I told nobody about the cracked urn.", conversation="talk")
    receipt = receipts.read(api.recall("Who delivers the clay?", conversation="talk")["receipt"])
    assert questions.expect(receipt, memory_with("Marlow"))
    erasure.erase_conversation(Conversation.objects.get())
    purge_owed()
    assert not Question.objects.exists()


def test_a_question_from_a_turn_keeps_that_turns_filter(space, api):
    receipt = receipts.read(api.recall("Who delivers the clay?", filter={"kind": "quote"})["receipt"])
    assert len(questions.expect(receipt, memory_with("Marlow"))) == 1
    assert questions.expect(receipt, memory_with("Marlow")) == []
    assert marks(run_now(switch.watch_of(space))) == ["search_empty"]


@pytest.mark.sqlite
def test_a_question_cannot_name_a_memory_of_another_space(space, api):
    store_notes(["The boat is moored at pier seven."], space="other")
    foreign = memory_with("pier seven")
    with pytest.raises(Invalid, match="no current memory"):
        questions.add(space, [Wanted("Where is the boat?", foreign.id)])
    with pytest.raises(Invalid, match="did not ask"):
        questions.expect(receipts.read(api.recall("Where is the boat?")["receipt"]), foreign)


@pytest.mark.sqlite
def test_a_question_of_another_space_cannot_be_removed(watch):
    store_notes(["The boat is moored at pier seven."], space="other")
    with pytest.raises(NotFound):
        questions.remove(Space.objects.get(name="other"), [watch.questions.first().id])


@pytest.mark.sqlite
def test_one_wrong_question_adds_none(space):
    with pytest.raises(Invalid, match=r"question 2: no current memory .* 'ten people'"):
        questions.add(space, [Wanted("Who delivers?", text="marlow"), Wanted("How many?", text="ten people")])
    assert not Question.objects.exists()


@pytest.mark.sqlite
def test_a_credential_in_a_question_is_not_stored(space):
    token = "ghp_" + "aB3dE6" * 6
    (question,) = questions.add(space, [Wanted(f"Who delivers the clay? \0 {token}", text="Marlow")])
    assert "Who delivers the clay?" in question.ask
    assert token not in question.ask


def test_suggestions_come_from_turns_first_and_make_a_watch_that_finds_them(space, api):
    api.recall("Which firm brings our clay?")
    api.remember("The studio closes at six in the evening.", slot="closing.time")
    offered = suggestions.suggest(space)
    assert (offered[0].wanted.ask, offered[0].memory) == (
        "Which firm brings our clay?",
        memory_with("Marlow"),
    )
    assert "closing time" in [each.wanted.ask for each in offered]
    assert suggestions.adopt(space) == Memory.objects.count() == 5
    assert run_now(switch.watch_of(space)).packed == 5
    assert suggestions.suggest(space) == []


def test_yaml_and_json_files_read_alike():
    expected = [Wanted("Which port?", slot="db.port", text="5432")]
    assert question_file.parse(b"questions:\n- {ask: 'Which port?', slot: db.port, text: '5432'}") == expected
    assert (
        question_file.parse(b'[\n\t{"ask": "Which port?", "slot": "db.port", "text": "5432"}\n]') == expected
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"- ask: a: b", "line 1"),
        (b"\xff\xfe\x00", "neither YAML nor JSON"),
        (b"", "must hold a list"),
        (b"- just words", "question 1: must be a mapping"),
        (b"- {ask: a, txet: b}", "'txet' is not a field"),
        (b"- {ask: a, text: 0755}", "put it in quotes"),
        (b"- {ask: a, memory: true}", "a memory's id"),
    ],
)
def test_a_bad_file_names_its_fault(content, cause):
    with pytest.raises(Invalid, match=cause):
        question_file.parse(content)
