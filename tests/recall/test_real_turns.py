"""Turns as people take them: what a `live` block holds, and what it leaves out."""

import pytest

from benchmarks.quality import datasets, store
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.recall.ranking.parts import parts_of, shortened

PORT = "The staging database listens on port 6543."
ASKS_PORT = "Which port does the staging database use?"
PASTED = {
    "log": "\n".join(
        f"2026-03-0{n % 9 + 1} 10:{n:02}:11 WARN worker-{n} retry {n} of job 88{n}" for n in range(20)
    ),
    "code": "```python\n"
    + "".join(f"def step_{n}(rows):\n    return [r * {n} for r in rows]\n" for n in range(20))
    + "```",
    "prose": " ".join(
        f"The {thing} was discussed at length by the {group}, who reached no agreement before lunch."
        for thing in ("budget", "roof", "summer fair", "library", "car park")
        for group in ("committee", "neighbours", "trustees")
    ),
}
OTHER_NOTES = (
    "Invoices are due on the first Monday of the month.",
    "The office plants are watered on Fridays.",
    "Bo's birthday is on 9 June.",
    "The release checklist lives in the team wiki.",
)


def said(role, text):
    return {"role": role, "content": text}


def stock(api, *notes):
    submit("s", [Draft(text) for text in notes], lane="chat", writer="test")
    api.flush()


def given(reply):
    return [item["text"] for item in reply["items"] if item["packed"]]


def fates(api, reply):
    return [each["fate"] for each in api.get(f"receipts/{reply['receipt']}")["candidates"]]


@pytest.mark.parametrize("pasted", PASTED.values(), ids=PASTED)
def test_pasted_material_does_not_drown_the_request(api, pasted):
    stock(api, PORT, *OTHER_NOTES)
    for prompt in (f"{pasted}\n{ASKS_PORT}", f"{ASKS_PORT}\n{pasted}", f"{pasted}\n{ASKS_PORT}\n{pasted}"):
        assert given(api.recall(prompt)) == [PORT]
    assert api.recall(f"{pasted}\nTranslate this into French.")["block"] == ""


def test_a_huge_prompt_is_searched_in_at_most_three_parts_and_keeps_its_request():
    prompt = shortened(f"{PASTED['log'] * 30}\n{ASKS_PORT}\n{PASTED['log'] * 30}")
    parts = parts_of(prompt, [])
    assert len(parts) <= 3
    assert parts[0].text == ASKS_PORT


def test_a_follow_up_borrows_its_subject_and_a_change_of_subject_does_not(api):
    flight = "My flight to Berlin is LH1167 on 3 May"
    stock(api, flight, PORT, *OTHER_NOTES)
    for conversation in ("a", "b", "c"):
        api.capture("Let us talk about my Berlin trip", conversation=conversation)
    api.flush()
    assert flight in given(api.recall("when is it again?", conversation="a"))
    assert given(api.recall(ASKS_PORT, conversation="b")) == [PORT]
    assert api.recall("Explain how vaccines work", conversation="c")["block"] == ""
    assert api.recall("when is it again?")["block"] == ""


def test_a_conversation_that_is_not_captured_is_known_by_its_queries(api):
    stock(api, "The Berlin trip: hotel Adlon, two nights.", *OTHER_NOTES)
    api.recall("Let us talk about my Berlin trip", conversation="a", budget=1)
    assert "Adlon" in api.recall("where is it again?", conversation="a")["block"]


def test_a_bare_request_for_advice_gets_no_old_advice(api):
    advice = "I recommend the Sony WH-1000XM5: they have the best noise cancelling."
    api.capture(
        "Which headphones should I buy? What do you recommend?", said("assistant", advice), conversation="old"
    )
    api.capture(
        "We run out of Postgres connections, so we need a pooler.",
        said("assistant", "The usual choices are PgBouncer and Pgpool."),
    )
    api.flush()
    assert "headphones" not in (block := api.recall("Ok what do you recommend?", conversation="c")["block"])
    assert "Sony" not in block


def test_turns_that_need_nothing_get_nothing(api):
    space = store.load(datasets.own("coding_agent"))
    for prompt in (
        "thanks, looks good",
        "write a new blog post about sourdough",
        "Explain the borrow checker in Rust",
    ):
        reply = api.recall(prompt, space=space)
        assert (reply["block"], reply["outcome"]) == ("", "below_floor")


def test_old_questions_and_denials_take_no_room(api):
    asked = ("What is my dog's name?", "What's my dog called?", "Do you know my dog's name?")
    denials = ("I don't have any record of that.", "Sorry, I have no record of your dog's name.")
    for number in range(9):
        api.capture(asked[number % 3], said("assistant", denials[number % 2]), conversation=f"c{number}")
    api.capture("My dog is called Biscuit.", conversation="told")
    api.flush()
    reply = api.recall(asked[0])
    assert given(reply) == ["My dog is called Biscuit."]
    assert "says_nothing" in fates(api, reply)


@pytest.mark.parametrize(
    ("notes", "unrelated", "related"),
    [
        (
            "Я пью зелёный чай|Мой брат живёт в Казани|У меня есть кошка Мурка|Я работаю врачом"
            "|По субботам я играю в теннис|Моя машина синего цвета",
            "Какая столица Франции?",
            "Какой чай я пью?",
        ),
        (
            "我喜欢喝绿茶|我哥哥住在上海|我有一只猫叫咪咪|我是一名医生|我周六打网球|我的车是蓝色的",
            "法国的首都是哪里？",
            "我喜欢喝什么茶？",
        ),
    ],
    ids=["Russian", "Chinese"],
)
def test_the_floor_holds_outside_english(api, notes, unrelated, related):
    stock(api, *notes.split("|"))
    assert api.recall(unrelated)["block"] == ""
    assert given(api.recall(related)) == notes.split("|")[:1]


def test_live_stops_early_and_the_receipt_says_so_while_answer_fills(api):
    stock(
        api,
        PORT,
        *(
            f"The staging {part} is checked by team {n}."
            for n, part in enumerate(("cache", "queue", "proxy"))
        ),
    )
    live, answer = api.recall(ASKS_PORT), api.recall(ASKS_PORT, profile="answer")
    assert given(live) == [PORT]
    assert len(given(answer)) > 1
    left_out = next(item for item in live["items"] if not item["packed"])
    assert api.get(f"receipts/{live['receipt']}/why-not?memory={left_out['id']}")["cause"] == "not_worth_it"


def test_a_rewording_merges_however_much_lies_between(api):
    lesson = "Memory chip prices are rising sharply across the whole server market"
    first = api.remember(lesson, category="scan")
    between = [Draft(f"Shipment {n} left dock {n % 7}.", category="scan") for n in range(300)]
    submit("s", between, lane="chat", writer="test")
    api.flush()
    again = api.remember(lesson.replace("whole ", ""), category="scan")
    assert (again["outcome"], again["id"]) == ("duplicate", first["id"])
    assert api.remember(lesson.replace("rising", "falling"), category="scan")["outcome"] == "stored"


def test_paraphrases_are_all_kept_and_take_one_line(api):
    texts = ["User is vegetarian", "User does not eat meat", "User follows a vegetarian diet"]
    ids = [api.remember(text)["id"] for text in texts]
    assert api.texts() == texts
    assert [memory["twin_of"] for memory in api.memories()] == [None, ids[0], ids[0]]
    for profile in ("live", "answer", "opening"):
        assert len(given(api.recall("Is the user vegetarian?", profile=profile))) == 1
    api.delete(f"memories/{ids[0]}?erase=true")
    assert len(given(api.recall("Is the user vegetarian?"))) == 1


@pytest.mark.parametrize("profile", ["live", "answer", "topic", "opening"])
def test_which_of_two_values_is_later_shows(api, profile):
    api.remember("User lives in Lisbon.")
    api.remember("User lives in Porto.")
    block = api.recall("Where does the user live?", profile=profile)["block"]
    assert "(latest): User lives in Porto." in block
    assert "Lisbon" not in block or "(earlier): User lives in Lisbon." in block


@pytest.mark.parametrize("change", ["edit", "retire"])
def test_a_changed_note_does_not_come_back_as_a_quote(api, change):
    api.capture(f"{PORT} The invoices are in the blue folder.")
    api.flush()
    note = api.remember(PORT)["id"]
    if change == "edit":
        api.patch(f"memories/{note}", text=PORT.replace("6543", "7000"))
    else:
        api.delete(f"memories/{note}")
    api.flush()
    assert "6543" not in api.recall(ASKS_PORT, profile="answer")["block"]
    assert "blue folder" in api.recall("Where are the invoices?")["block"]


def test_a_bare_date_as_an_upper_bound_is_the_end_of_that_day(api):
    api.remember(PORT, at="2026-03-15T14:00:00Z")
    assert given(api.recall(ASKS_PORT, filter={"since": "2026-03-15", "until": "2026-03-15"})) == [PORT]
    assert given(api.recall(ASKS_PORT, as_of="2026-03-15")) == [PORT]
    assert len(api.get("memories?space=s&since=2026-03-15&until=2026-03-15")["items"]) == 1
    for earlier in ("2026-03-14", "2026-03-15T00:00:00Z"):
        assert given(api.recall(ASKS_PORT, as_of=earlier)) == []


def test_a_statement_that_is_searched_for_word_for_word_is_no_old_question(api):
    said = [f"Writer {writer} put crate 139 on a shelf" for writer in range(4)]
    api.capture(*said)
    api.flush()
    assert all(text in given(api.recall(text)) for text in said)
