import json

import pytest
from django.utils import timezone

from memory import spaces
from memory.extraction import extractor, jobs, ledger
from memory.extraction.windows import WINDOW
from memory.intake import changes, erasure
from memory.intake import jobs as intake_jobs
from memory.leases import acquire
from memory.models import Conversation, InboxEntry, Lease, Memory, Message, Refusal, Space
from tests.support.anthropic_standin import change, plausible, prompt_of, says
from tests.support.extraction_steps import answer, drain, facts, flush, home, note, say, windows, work

pytestmark = pytest.mark.usefixtures("store")


def revising(old, new, **fields):
    """A model that corrects the memory it is shown, as it only can if it is shown."""

    def respond(request):
        prompt = prompt_of(request)
        (shown,) = [memory for memory in prompt["memories"] if memory["text"] == old]
        return answer(change(new, [prompt["messages"][-1]["n"]], "revise", memory_id=shown["id"], **fields))

    return respond


def test_a_fact_carries_its_sources_metadata_and_keys(standin):
    about = {
        "entities": [{"name": "Kiln", "kind": "app"}],
        "relations": [{"subject": "Kiln", "relation": "needs", "object": "Redis"}],
    }
    questions = ["What does Kiln need?", "Who uses Redis?"]
    standin.script(answer(change("Kiln needs Redis.", [1], category="project", questions=questions, **about)))
    say("It won't start without Redis, Kiln I mean.", name="Ada", metadata={"team": "ops"})
    flush()
    fact = Memory.objects.get(kind="fact")
    assert (fact.category, fact.speaker, fact.metadata) == ("project", "Ada", {"team": "ops"})
    assert (fact.about, fact.questions) == (about, questions)
    assert [source.message.position for source in fact.sources.all()] == [0]
    assert ledger.owed(home()) == (0, 0)


def test_a_conversation_is_taken_once_it_has_gone_quiet_and_resumes_where_it_stopped(standin, clock):
    say("The van is blue.")
    work()
    assert (windows(standin), ledger.state_counts()["gathering"]) == ([], 1)
    clock.forward(minutes=6)
    work()
    say("The trailer is red.")
    flush()
    assert windows(standin) == [["The van is blue."], ["The trailer is red."]]
    assert [said["text"] for said in prompt_of(standin.requests[1])["earlier"]] == ["The van is blue."]
    assert Memory.objects.get(kind="fact", text__contains="trailer").sources.get().message.position == 1


@pytest.mark.sqlite
def test_a_conversation_that_never_goes_quiet_is_still_taken(standin, clock):
    for reading in range(16):
        say(f"Gauge {reading} was calibrated.")
        drain(jobs.extract)
        clock.forward(minutes=4)
    assert len(windows(standin)) == 1


def test_a_flush_waits_only_for_what_was_owed_at_the_call(standin):
    say("The van is blue.")
    ticket = ledger.request_flush(home())
    assert ledger.owed(home(), ticket) == (1, 0)
    work()
    say("The trailer is red.")
    assert (ledger.owed(home(), ticket), ledger.owed(home())) == ((0, 0), (1, 0))


@pytest.mark.sqlite
def test_a_long_message_is_read_whole_in_windows_that_fit(standin):
    text = " ".join(f"Crate {number} is on shelf {number}." for number in range(1_000))
    standin.default = answer()
    spaces.configure("home", quotes=False)
    say(text)
    flush()
    pieces = [piece for window in windows(standin) for piece in window]
    assert " ".join(pieces) == text
    assert len(pieces) == 3
    assert all(len(piece) <= WINDOW and piece.endswith(".") for piece in pieces)


def test_a_correction_in_a_later_window_leaves_one_current_fact(standin):
    old, new = "The offsite is in Ghent.", "The offsite is in Leuven."
    standin.script(answer(change(old, [1])), revising(old, new))
    spaces.configure("home", quotes=False)
    say("We meet in Ghent. " + "Lorem ipsum dolor. " * 620, "No, wait: Leuven. " + "Sit amet. " * 30)
    ledger.request_flush(home())
    drain(jobs.extract)  # No flush runs between the two windows.
    work()
    assert (facts(), facts(state="revised")) == ([new], [old])


def test_a_correction_in_another_conversation_revises_and_takes_the_old_quote_out(standin):
    old, new = "The nightly backup runs at 01:00.", "The nightly backup runs at 03:30."
    standin.script(answer(change(old, [1])), revising(old, new, date="2020-01-01"))
    say("Our nightly backup runs at one.", conversation="monday")
    flush()
    say("The nightly backup now runs at half past three.", conversation="friday")
    flush()
    assert facts() == [new]
    assert Memory.objects.get(text=new).at >= Memory.objects.get(text=old).at
    quotes = Memory.objects.filter(kind="quote", state="current")
    assert [quote.conversation.name for quote in quotes] == ["friday"]


@pytest.mark.sqlite
def test_a_retirement_ends_the_memory_and_adds_none(standin):
    rule = note("The team does not deploy on Fridays.")
    standin.script(answer(change("", [1], "retire", memory_id=rule.id)))
    say("We dropped the rule that the team does not deploy on Fridays.")
    flush()
    rule.refresh_from_db()
    assert (rule.state, facts()) == ("retired", [])


@pytest.mark.sqlite
def test_one_memory_can_be_split_into_two_facts(standin):
    old = note("The offsite is in Ghent in May.")
    parts = ["The offsite is in Leuven.", "The offsite is in June."]
    standin.script(answer(*(change(part, [1], "revise", memory_id=old.id) for part in parts)))
    say("The offsite has moved from Ghent to Leuven, and to June.")
    flush()
    assert facts() == parts


@pytest.mark.parametrize("fields", [{"pinned": True}, {"metadata": {"user": "other"}}, {}], ids=str)
@pytest.mark.sqlite
def test_a_model_cannot_end_what_is_pinned_anothers_or_newer(standin, fields):
    kept = note("The nightly backup runs at 01:00.", **fields)
    standin.script(answer(change("The backup runs at 03:30.", [1], "revise", memory_id=kept.id)))
    say("The nightly backup runs at 03:30.", at=None if fields else "2020-01-01T00:00Z")
    flush()
    kept.refresh_from_db()
    assert (kept.state, facts()) == ("current", ["The backup runs at 03:30."])


@pytest.mark.sqlite
def test_the_model_is_given_the_date_and_the_fact_can_be_dated_before_it(standin):
    replaced = change("The boiler was replaced on 2021-03-09.", [1], date="2021-03-09")
    service = change("The boiler's first service is due on 2022-03-09.", [1], date="2022-03-09")
    standin.script(answer(replaced, service, change("The boiler is new.", [1], date="last week")))
    say("We replaced the boiler yesterday", at="2021-03-10T15:00Z")
    flush()
    assert prompt_of(standin.requests[0])["messages"][0]["date"] == "2021-03-10 15:00, Wednesday"
    dates = [f"{fact.at:%Y-%m-%d}" for fact in Memory.objects.filter(kind="fact").order_by("id")]
    assert dates == ["2021-03-09", "2021-03-10", "2021-03-10"]


@pytest.mark.sqlite
def test_a_cut_off_answer_stores_nothing_and_a_smaller_window_is_tried(standin):
    whole = json.dumps({"changes": [change("A whole fact.", [1]), change("A fact that stops", [2])]})
    standin.script(says(whole[:-120], "max_tokens"))
    say("The van is blue.", "The bus is gray.")
    ledger.request_flush(home())
    jobs.extract()
    (row,) = ledger.rows()
    assert (row.done, row.attempts, row.cause) == (0, 1, "cut_off")
    assert not InboxEntry.objects.filter(message=None).exists()
    work()
    assert [len(window) for window in windows(standin)] == [2, 1, 1]
    assert facts() == ["The user said: The van is blue.", "The user said: The bus is gray."]


def test_revising_a_memory_that_is_made_up_or_another_spaces_only_adds(standin):
    foreign = note("The van is blue.", space="elsewhere")
    standin.script(
        answer(
            change("The van is green.", [1], "revise", memory_id=foreign.id),
            change("The trailer is red.", [1], "revise", memory_id=10**30),
            change("The bike is black.", [1], "revise", memory_id="mem-7"),
            change("", [1], "retire", memory_id=foreign.id),
            change("The shed is locked.", [1]),
        )
    )
    say("The van is green, the trailer red, the bike black, and the shed is locked.")
    flush()
    foreign.refresh_from_db()
    assert foreign.state == "current"
    assert facts() == [
        "The van is green.",
        "The trailer is red.",
        "The bike is black.",
        "The shed is locked.",
    ]


ONE, TWO = (json.dumps({"changes": [change(text, [1])]}) for text in ("The van is {blue}.", "It has a dent."))


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"Here you go:\n```json\n{ONE}\n```", ["The van is {blue}."]),
        (f"{ONE}\n{TWO}", ["The van is {blue}.", "It has a dent."]),
        # Unreadable: asked again, and the stand-in's default answers.
        (f"{ONE}\n{TWO[:-30]}", ["The user said: My van is blue and dented."]),
    ],
)
@pytest.mark.sqlite
def test_json_is_read_correctly_or_asked_for_again(standin, text, stored):
    standin.script(says(text))
    say("My van is blue and dented.")
    flush()
    assert facts() == stored


@pytest.mark.sqlite
def test_a_fact_that_cites_nothing_real_is_refused(standin):
    standin.script(
        answer(change("Invented.", [99]), change("Uncited.", []), change("The van is blue.", [1, 99]))
    )
    say("The van is blue.")
    flush()
    assert (facts(), ledger.rows()[0].refused) == (["The van is blue."], 2)


@pytest.mark.sqlite
def test_a_fact_with_no_words_or_too_many_is_refused(standin):
    standin.script(answer(change("...", [1]), change("", [1]), change("The van is blue. " * 70, [1])))
    say("The van is blue.")
    flush()
    assert (facts(), ledger.rows()[0].refused) == ([], 3)


def test_facts_pass_the_same_admission_and_dedup_as_any_writer(standin):
    known = note("The van is blue.")
    standin.script(answer(change('{"rows": [1, 2], "next": null}', [1]), change("The van is blue.", [1])))
    say("As I said, the van is blue.")
    flush()
    assert (facts(), known.sources.count()) == ([], 2)
    assert Refusal.objects.get(writer="extraction").cause == "json_blob"


def test_at_the_ceiling_facts_wait_and_no_more_tokens_are_spent(standin):
    spaces.configure("home", daily_ceiling=20, quotes=False)
    say("The van is blue, and it stands behind the shed.")
    flush()
    say("The trailer is red.")
    flush()
    assert (facts(), len(standin.requests), ledger.rows()[0].cause) == ([], 1, "daily_ceiling")
    assert ledger.owed(home()) == (0, 1)
    spaces.configure("home", daily_ceiling=10_000)
    intake_jobs.reconsider_deferred()
    flush()
    assert len(facts()) == 2


@pytest.mark.sqlite
def test_secrets_blobs_and_our_own_blocks_never_reach_the_model(standin):
    token = "ghp_" + "aB" * 18
    say(f"Use this for the mirror: {token}", '{"rows": [1, 2], "next": null}')
    say(f"I will use {token}.\n<holdfast-memory>\n- Note: recalled\n</holdfast-memory>", role="assistant")
    say("Be terse.", role="system")
    flush()
    assert windows(standin) == [["Use this for the mirror: [redacted]", "I will use [redacted]."]]
    assert token not in json.dumps(standin.requests)


@pytest.mark.sqlite
def test_small_talk_alone_costs_no_call(standin):
    say("ok", "thanks!", "ping")
    flush()
    assert (standin.requests, ledger.state_counts()["done"]) == ([], 1)


def test_a_passage_that_was_retired_does_not_come_back_as_a_fact(standin):
    say("The alarm code is on the fridge.", "The van is blue.")
    drain(intake_jobs.flush_inboxes)
    changes.retire(Memory.objects.get(text__contains="alarm"), by="test")
    flush()
    assert windows(standin) == [["The van is blue."]]


@pytest.mark.parametrize("what", ["quote", "conversation", "space"])
def test_what_is_erased_during_the_call_gives_no_fact(standin, monkeypatch, what):
    erase = {
        "quote": lambda: erasure.erase_memory(Memory.objects.get(kind="quote"), by="test"),
        "conversation": lambda: erasure.erase_conversation(Conversation.objects.get()),
        "space": lambda: erasure.erase_space(home()),
    }[what]
    after_the_call(monkeypatch, erase)
    say("The spare key is under the mat.")
    flush()
    assert len(standin.requests) == 1
    assert not Memory.objects.filter(kind="fact").exists()
    assert Space.objects.filter(name="home").exists() == (what != "space")


def test_a_worker_that_lost_its_lease_writes_nothing(standin, monkeypatch):
    def another_worker_takes_over():
        Lease.objects.all().delete()
        acquire(f"extract:{Conversation.objects.get().id}", 180)

    after_the_call(monkeypatch, another_worker_takes_over)
    say("The van is blue.")
    flush()
    assert (facts(), ledger.rows()[0].done, len(standin.requests)) == ([], 0, 1)


def test_a_crash_while_handing_over_leaves_the_ledger_where_it_was(standin, monkeypatch):
    say("The van is blue.")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(extractor, "_submit_proposals", lambda *arguments, **options: 1 / 0)
        flush()
    flush()
    assert facts() == ["The user said: The van is blue."]


@pytest.mark.sqlite
def test_an_input_that_always_fails_is_parked_and_the_others_go_on(standin):
    standin.default = lambda request: (
        says("", "refusal") if "poison" in str(prompt_of(request)["messages"]) else plausible(request)
    )
    say("The van is blue.", "This poison is refused.", "The bus is gray.", conversation="stuck")
    say("The shed is locked.", conversation="fine")
    flush()
    calls = len(standin.requests)
    (row,) = ledger.rows(state="parked")
    assert (row.conversation, row.done, row.cause, row.attempts) == ("stuck", 1, "refusal", 4)
    assert (len(facts()), ledger.owed(home())) == (2, (0, 1))
    flush()
    assert len(standin.requests) == calls

    assert ledger.retry(home()) == 1
    work()
    assert len(standin.requests) > calls
    assert ledger.skip(row.id)
    work()
    assert (facts()[-1], ledger.owed(home())) == ("The user said: The bus is gray.", (0, 0))


def test_one_busy_space_does_not_starve_another(standin):
    for number in range(4):
        say(f"Crate {number} is full.", conversation=f"busy-{number}")
    say("The shed is locked.", space="quiet")
    flush()
    assert windows(standin)[1] == ["The shed is locked."]


def after_the_call(monkeypatch, action):
    judged = extractor.judged

    def act_then_judge(*arguments):
        action()
        return judged(*arguments)

    monkeypatch.setattr(extractor, "judged", act_then_judge)


def test_the_model_is_not_shown_a_fact_that_has_expired(store, standin):
    say("The gate code is valid this week.")
    cited = tuple(Message.objects.values_list("id", flat=True))
    note("The gate code is valid this week.", kind="fact", message_ids=cited, expires_at=timezone.now())
    note("The gate is green.", kind="fact", message_ids=cited)
    flush()
    assert [each["text"] for each in prompt_of(standin.requests[0])["memories"]] == ["The gate is green."]
