from datetime import UTC, datetime, timedelta

import pytest

from memory.errors import Invalid
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Space
from memory.recall.ranking.model import SearchMode, weights_for
from memory.recall.request import RecallRequest
from memory.recall.search import search
from tests.support.api import Api

PORT = "The staging database listens on port 5433."
ASK_PORT = "Which port does the staging database use?"
OFF_TOPIC = "Who composed the Goldberg Variations?"


def texts(reply):
    return [item["text"] for item in reply["items"]]


def many_notes(api, drafts):
    submit("s", drafts, lane="chat", writer="test")
    api.flush()


def test_a_note_is_found_by_meaning_with_the_fields_of_a_memory(api):
    stored = api.remember("Ada is allergic to peanuts.", category="health", metadata={"who": "ada"})
    api.remember(PORT)
    reply = api.recall("Which foods must she avoid because of an allergy?")
    (item,) = reply["items"]
    record = api.get(f"memories/{stored['id']}")
    assert (reply["outcome"], reply["semantic"], reply["pending"], item["packed"]) == (
        "packed",
        True,
        0,
        True,
    )
    for field in (
        "id",
        "space",
        "kind",
        "text",
        "category",
        "role",
        "speaker",
        "conversation",
        "metadata",
        "at",
    ):
        assert item[field] == record[field]


SCRIPTS = [
    ("仓库的备用钥匙放在蓝色抽屉里", ["备用钥匙", "抽屉"]),
    ("倉庫の予備の鍵は青い引き出しにあります", ["予備の鍵", "引き出し"]),
    ("กุญแจสำรองอยู่ในลิ้นชักสีน้ำเงิน", ["กุญแจสำรอง", "ลิ้นชัก"]),
    ("Запасной ключ лежит в синем ящике", ["запасной ключ", "ящик"]),
    ("La clé de réserve est dans le tiroir bleu près de l'entrée", ["cle de reserve", "entrée"]),
    ("Die Stromrechnung hat Frau Müller am 03.04.2026 bezahlt", ["Rechnung", "Mueller", "03.04.2026"]),
]


@pytest.mark.parametrize("with_vectors", [True, False])
def test_words_are_found_in_any_script(api, request, with_vectors):
    if not with_vectors:
        request.getfixturevalue("keyword_only")
    for text, _ in SCRIPTS:
        api.remember(text)
    for text, queries in SCRIPTS:
        for query in queries:
            reply = api.recall(query)
            assert (texts(reply)[:1], reply["semantic"]) == ([text], with_vectors), query
            assert text in reply["block"]


def test_keyword_search_says_so_in_reply_and_receipt(api, keyword_only):
    api.remember(PORT)
    reply = api.recall(ASK_PORT)
    receipt = api.get(f"receipts/{reply['receipt']}")
    assert PORT in reply["block"]
    assert "keyword" in reply["notices"][0]
    assert (receipt["notices"], receipt["embedder"], receipt["semantic"]) == (reply["notices"], None, False)
    assert api.recall(OFF_TOPIC)["outcome"] == "below_floor"


def test_keyword_search_never_gives_meaning_as_a_reason():
    assert not [name for name in weights_for(SearchMode.KEYWORDS) if name.startswith("meaning.")]


def test_each_empty_block_names_its_cause(api):
    def cause(query=ASK_PORT, **fields):
        reply = api.recall(query, **fields)
        assert reply["block"] == ""
        assert api.get(f"receipts/{reply['receipt']}")["outcome"] == reply["outcome"]
        return reply["outcome"]

    assert cause() == "unknown_space"
    assert not Space.objects.exists()
    api.delete(f"memories/{api.remember('The old kiln was sold.')['id']}")
    assert cause() == "space_empty"
    api.remember(PORT)
    assert cause(OFF_TOPIC) == cause("") == "below_floor"
    assert cause(filter={"kind": "quote"}) == "filtered_out"
    assert cause(budget=20) == "cut_by_budget"
    api.recall(ASK_PORT, conversation="c")
    assert cause(conversation="c") == "already_given"


def test_an_exact_identifier_passes_the_floor(api):
    note = (
        "The plum cake needs a slow oven, plenty of cinnamon and the tin stamped ZX9147, then a night's rest."
    )
    api.remember(note)
    question = "Why does the ingress controller drop TLS sessions whenever kubelet restarts on node {}?"
    assert note in api.recall(question.format("ZX9147"))["block"]
    assert api.recall(question.format("QT2203"))["block"] == ""


def test_an_answer_is_found_through_the_question_before_it(api):
    api.capture(
        {"role": "user", "name": "Ada", "content": "Which caterer did you book for the wedding?"},
        {"role": "user", "name": "Ben", "content": "Olive and Thyme, on Harbour Street."},
    )
    api.capture("My bicycle needs a new chain.", conversation="other")
    api.flush()
    block = api.recall("Who is catering the wedding?")["block"]
    assert "> Ben: Olive and Thyme, on Harbour Street." in block
    assert "bicycle" not in block


def test_each_bare_answer_stands_under_its_question_and_never_alone(api):
    pairs = [
        ("Are you allergic to nuts?", "Yes"),
        ("Are you allergic to cats?", "No"),
        ("Are you allergic to bees?", "Yes"),
    ]
    for question, answer in pairs:
        api.capture({"role": "assistant", "content": question}, answer, conversation=question)
    api.flush()
    exchanges = [f"> assistant: {question}\n> user: {answer}\n" for question, answer in pairs]
    for budget, fitting in ((2000, 3), (170, 1)):
        block = api.recall("What am I allergic to?", budget=budget)["block"]
        assert sum(exchange in block for exchange in exchanges) == block.count("> user") == fitting


def test_a_named_speaker_and_a_named_month_decide_between_equals(api):
    for name, month, place in (("Ada", 3, "Wales"), ("Ben", 3, "Norway"), ("Ada", 8, "Spain")):
        said = {
            "role": "user",
            "name": name,
            "content": f"I went hiking in {place}.",
            "at": f"2025-0{month}-10T12:00:00Z",
        }
        api.capture(said, conversation=place)
    api.flush()
    assert "Norway" in texts(api.recall("Where did Ben go hiking?"))[0]
    assert "Wales" in texts(api.recall("Where did Ada go hiking in March 2025?"))[0]
    assert "Spain" in texts(api.recall("Where did Ada go hiking in August 2025?"))[0]


def test_a_day_alone_finds_what_happened_then(api):
    api.remember("The boiler's valve was replaced.", at=datetime.now(UTC) - timedelta(1))
    api.remember(PORT, at=datetime.now(UTC) - timedelta(30))
    assert texts(api.recall("What did we do yesterday?")) == ["The boiler's valve was replaced."]


def test_the_latest_of_notes_that_outdate_each_other_ranks_first(api):
    notes = [
        "The team's standup is at 9:00 in room Birch.",
        "Standup moved to 9:30.",
        "Standup is at 10:15 from now on.",
    ]
    for day, text in enumerate(notes, 1):
        api.remember(text, at=f"2026-02-0{day}T09:00:00Z")
    api.remember("The team's retrospective needs more sticky notes.", at="2026-02-09T09:00:00Z")
    reply = api.recall("When and in which room is the team's standup?")
    assert texts(reply)[0] == notes[2]
    assert f"(latest): {notes[2]}" in reply["block"]
    assert texts(api.recall("In which room was the team's standup originally?"))[0] == notes[0]


@pytest.mark.parametrize(
    ("query", "wanted", "later"),
    [
        ("Where is crate 7?", "Crate 7 is on the top shelf.", "Crate 9 is on the low shelf."),
        ("What is Ada's phone extension?", "Ada's phone extension is 214.", "Ben's phone extension is 230."),
        ("Where does Kiln store its data?", "Kiln stores its data in Postgres", "Kiln sends alerts by email"),
    ],
)
def test_a_later_note_on_something_else_outdates_nothing(api, query, wanted, later):
    api.remember(wanted, at="2026-02-01T09:00:00Z")
    api.remember(later, at="2026-02-02T09:00:00Z")
    reply = api.recall(query)
    assert texts(reply)[0] == wanted
    assert "(earlier)" not in reply["block"]


def test_a_small_space_answers_a_terse_or_indirect_question(api):
    api.remember("The spare key is in the blue drawer.")
    assert api.recall("I'm locked out, how do I get in?")["outcome"] == "packed"
    assert api.recall("key")["outcome"] == "packed"
    assert api.recall(OFF_TOPIC)["outcome"] == "below_floor"


def test_a_query_of_common_words_or_only_a_name_has_no_subject_and_no_fault(api):
    api.capture({"role": "user", "name": "Ada", "content": "To be or not to be, that is what it is."})
    api.flush()
    assert api.recall("To be or not to be")["outcome"] == api.recall("Ada")["outcome"] == "packed"


def test_a_claim_said_again_stands_after_its_negation(api):
    claim, negation = "The greenhouse fan is automatic", "The greenhouse fan is not automatic"
    for text in (claim, negation, claim):
        api.remember(text)
    reply = api.recall("Is the greenhouse fan automatic?")
    assert texts(reply) == [claim, negation]
    assert reply["block"].index(negation) < reply["block"].index(claim)


def test_each_field_of_the_filter_narrows_the_search(api):
    api.remember("Kiln one fires mugs.", category="pots", at="2026-01-01T00:00:00Z", metadata={"site": 1})
    api.remember("Kiln two fires tiles.", category="tiles", at="2026-02-01T00:00:00Z", metadata={"site": "1"})
    api.capture({"role": "assistant", "content": "Kiln three fires bricks.", "at": "2026-03-01T00:00:00Z"})
    api.flush()

    def kilns(**wanted):
        return sorted(
            text.split()[1] for text in texts(api.recall("What does the kiln fire?", filter=wanted))
        )

    assert kilns() == ["one", "three", "two"]
    assert kilns(kind="quote") == kilns(role="assistant") == kilns(since="2026-02-15") == ["three"]
    assert kilns(category=["pots", "tiles"]) == ["one", "two"]
    assert kilns(until="2026-01-15T00:00:00") == kilns(metadata={"site": 1}) == ["one"]


def test_a_filter_applies_before_the_best_are_taken(api, keyword_only):
    many_notes(
        api, [Draft(f"Crate {number} is on shelf {number}", category="crates") for number in range(260)]
    )
    rare = "A long while ago somebody left one broken crate behind the old shelf in the cellar"
    api.remember(rare, category="cellar")
    assert texts(api.recall("crate shelf", filter={"category": "cellar"})) == [rare]


def test_identical_texts_stand_once_and_crowd_nothing_out(api, keyword_only):
    prompt = "Check the nightly backup."
    api.capture(*({"role": "user", "id": str(number), "content": prompt} for number in range(260)))
    finding = "When we check the nightly backup we must remember that the photo share is left out of it."
    api.remember(finding)
    api.flush()
    block = api.recall(prompt)["block"]
    assert (block.count(prompt), block.count(finding)) == (1, 1)


def test_as_of_finds_what_held_then(api):
    api.remember(PORT, slot="db.port", at="2026-01-01T00:00:00Z")
    api.remember("The staging database listens on port 6000.", slot="db.port", at="2026-03-01T00:00:00Z")
    assert "5433" not in api.recall(ASK_PORT)["block"]
    assert texts(api.recall(ASK_PORT, as_of="2026-02-01T00:00:00Z")) == [PORT]
    assert api.recall(ASK_PORT, as_of="2025-01-01T00:00:00Z")["outcome"] == "filtered_out"


def test_as_of_knows_nothing_of_a_later_repetition(api):
    for at in ("2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"):
        api.remember(PORT, at=at)
    assert "# 2025-01-01" in api.recall(ASK_PORT)["block"]
    assert "# 2024-01-01" in api.recall(ASK_PORT, as_of="2024-06-01T00:00:00Z")["block"]


def test_a_write_or_a_retirement_shows_in_the_next_recall(api):
    api.remember("The kiln is in the shed.")
    assert api.recall(ASK_PORT)["block"] == ""
    stored = api.remember(PORT)
    assert PORT in api.recall(ASK_PORT)["block"]
    api.delete(f"memories/{stored['id']}")
    api.capture("Nothing has flushed this message yet.")
    reply = api.recall(ASK_PORT)
    assert (reply["block"], reply["pending"]) == ("", 1)


def test_further_spaces_join_on_one_scale(api):
    api.remember(PORT, space="team/api")
    api.remember("I prefer the staging database client in dark mode.", space="team/me")
    api.remember("My sister lives in Ghent.", space="team/me")
    reply = api.recall(ASK_PORT, space="team/me", also=["team/api", "team/missing"])
    assert [item["space"] for item in reply["items"]] == ["team/api", "team/me"]
    from_nowhere = api.recall(ASK_PORT, space="team/new", also=["team/api"])
    assert PORT in from_nowhere["block"]
    assert "team/new" in from_nowhere["notices"][0]


def test_each_further_space_is_checked_against_the_token(api):
    api.remember(PORT, space="theirs")
    body = {"space": "mine", "lane": "chat", "query": ASK_PORT, "also": ["theirs"]}
    assert Api(prefix="mine").call("POST", "recall", body).status_code == 403


def test_no_lane_gets_less_than_another(api):
    api.remember(PORT)
    blocks = {
        api.recall(ASK_PORT, lane=lane)["block"] for lane in ("chat", "schedule", "fast", "watch", "夜")
    }
    assert len(blocks) == 1
    assert PORT in blocks.pop()


def test_an_opening_gives_pinned_then_recent_statements(api):
    api.remember("Never deploy on Fridays.", pinned=True, at="2020-01-01T00:00:00Z")
    api.remember(PORT, at="2026-01-01T00:00:00Z")
    api.remember("The kiln is in the shed.", at="2026-02-01T00:00:00Z")
    api.remember("The office is closed today.", expires_at="2026-01-01T00:00:00Z", at="2025-12-31T00:00:00Z")
    api.capture("A quote has no place in an opening.")
    api.flush()
    reply = api.post("recall", space="s", lane="chat", profile="opening")
    assert texts(reply) == ["Never deploy on Fridays.", "The kiln is in the shed.", PORT]


def test_a_very_long_query_is_searched_by_its_ends(api):
    api.remember(PORT)
    reply = api.recall(f"{ASK_PORT}\n" + "0x1f at frame\n" * 20_000)
    assert PORT in reply["block"]
    assert len(api.get(f"receipts/{reply['receipt']}")["query"]) <= 4_000


def test_a_broken_character_in_a_query_is_replaced(api):
    api.remember("The tea order goes out on Mondays.")
    reply = api.call(
        "POST", "recall", b'{"space": "s", "lane": "chat", "query": "tea order \\ud83c\\u0000"}'
    ).json()
    assert "Mondays" in reply["block"]
    assert api.get(f"receipts/{reply['receipt']}")["query"] == "tea order \ufffd\ufffd"


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"profile": "fast"}, "profile"),
        ({"budget": 0}, "budget"),
        ({"budget": True}, "budget"),
        ({"query": None}, "query"),
        ({"space": ""}, "space"),
        ({"lane": " "}, "lane"),
        ({"also": ["a//b"]}, "also"),
        ({"as_of": "soon"}, "as_of"),
        ({"filter": {"colour": "red"}}, "filter.colour"),
        ({"filter": {"kind": "rumour"}}, "filter.kind"),
        ({"filter": {"since": "2026-02-01", "until": "2026-01-01"}}, "filter.since"),
        ({"skip_memory": True}, "skip_memory"),
    ],
)
def test_bad_input_names_its_field(api, fields, named):
    reply = api.call("POST", "recall", {"space": "s", "lane": "chat", "query": "port"} | fields)
    assert reply.status_code == 422
    assert reply.json()["error"]["message"].startswith(named)


def test_search_without_a_profile_is_an_error():
    with pytest.raises(Invalid, match="profile"):
        search(None, RecallRequest("s", "port"))
