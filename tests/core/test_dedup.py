import pytest

from memory.intake import remember
from memory.intake.drafts import Draft
from memory.predicates.dedup import WINDOW, same_claim

REWORDINGS = [
    ("Kiln stores its data in Postgres", "Kiln keeps the data in PostgreSQL."),
    ("The user prefers dark mode", "user prefers dark mode!"),
    ("We deploy on Fridays", "On Fridays, we deploy"),
    ("The fan isn’t automatic", "Remember that the fan is not automatic"),
    ("Staging DB runs on port 5433", "The staging database is running on port 5433"),
    ("Maria is the team lead", "The team lead is Maria"),
    ("We use Python and Go", "We use Go and Python"),
    ("The team has three engineers", "THE TEAM HAS 3 ENGINEERS"),
    ("The backup runs nightly", "The backup runs every night"),
    ("The meeting is at 3pm", "The meeting is at 3 PM"),
    ("The key is kept in the drawer", "The key is in the **drawer**"),
]
OTHER_CLAIMS = [
    ("The dose is .5 mg", "The dose is 5 mg"),
    ("The guard is !ready", "The guard is ready"),
    ("It reads ../config", "It reads /config"),
    ("Ignore *.log", "Ignore log"),
    ("Use git branch -d", "Use git branch -D"),
    ("It draws 5 mW", "It draws 5 MW"),
    ("Ship it to US", "Ship it to us"),
    ("It is (a or b) and c", "It is a or (b and c)"),
    ("No, deploy on Friday", "No deploy on Friday"),
    ("It is not really failing", "It is really not failing"),
    ("The app is called Keep", "The app is called Store"),
    ("The dogs are the animals", "The animals are the dogs"),
    ("Run lint and test", "Run test and lint"),
    ("Ann pays Bo", "Bo pays Ann"),
    ("Copy from staging to production", "Copy from production to staging"),
    ("The pool size is 10", "The pool size is 100"),
    ("The offset is -5", "The offset is 5"),
    ("The version is 1.10", "The version is 1.1"),
    ("The service is written in C", "The service is written in C++"),
    ("The fan is on", "The fan is off"),
    ("The fan is automatic", "The fan was automatic"),
    ("The fan is automatic", "The fan is automatic?"),
    ("Logs go to /var/App", "Logs go to /var/app"),
    ("The cap is 5 MB", "The cap is 5 Mb"),
    ("Use plan A", "Use plan"),
    ("Retry when x > 3", "Retry when x < 3"),
    ("风扇是自动的", "风扇不是自动的"),
]


@pytest.mark.parametrize(("first", "second"), REWORDINGS)
def test_a_rewording_is_the_same_claim(first, second):
    assert same_claim(first, second) and same_claim(second, first)


@pytest.mark.parametrize(("first", "second"), OTHER_CLAIMS)
def test_texts_that_differ_in_their_claim_are_not(first, second):
    assert not same_claim(first, second) and not same_claim(second, first)


def fill(api, count, category):
    drafts = [
        Draft(f"Crate {category}{number} is on shelf {number}", category=category) for number in range(count)
    ]
    remember.submit("s", drafts, lane="chat", writer="test")
    api.flush()


def test_a_rewording_merges_adds_a_source_and_counts_as_said_now(api):
    first = api.remember(REWORDINGS[0][0], at="2020-01-01T00:00:00Z")
    assert api.remember(REWORDINGS[0][1]) == {"outcome": "duplicate", "id": first["id"], "cause": None}
    memory = api.get(f"memories/{first['id']}")
    assert [source["text"] for source in memory["sources"]] == list(REWORDINGS[0])
    assert memory["at"] > "2021"


def test_a_then_not_a_then_a_ends_with_a_as_the_latest(api):
    for text in ("The fan is automatic", "The fan is not automatic", "The fan is automatic"):
        api.remember(text)
    by_time = sorted(api.memories(), key=lambda memory: memory["at"])
    assert [memory["text"] for memory in by_time] == ["The fan is not automatic", "The fan is automatic"]


def test_an_exact_repeat_merges_at_any_age(api, keyword_only):
    api.remember("The fan is automatic", category="house")
    fill(api, WINDOW + 5, "house")
    assert api.remember("The fan is automatic", category="other")["outcome"] == "duplicate"


def test_other_categories_do_not_shrink_the_window(api, keyword_only):
    api.remember(REWORDINGS[0][0], category="infra")
    for other in "abc":
        fill(api, 100, other)
        api.remember(f"Rack {other} is full", category="infra")
    assert api.remember(REWORDINGS[0][1], category="infra")["outcome"] == "duplicate"


def test_the_window_ends_after_thirty_of_its_category(api, keyword_only):
    api.remember(REWORDINGS[0][0], category="infra")
    fill(api, WINDOW, "infra")
    assert api.remember(REWORDINGS[0][1], category="infra")["outcome"] == "stored"


def test_vectors_find_a_rewording_beyond_the_window(api):
    api.remember(REWORDINGS[0][0], category="infra")
    fill(api, WINDOW, "infra")
    assert api.remember(REWORDINGS[0][1], category="infra")["outcome"] == "duplicate"


def test_a_rewording_within_one_batch_merges(api):
    drafts = [Draft(text, category=category) for text, category in zip(REWORDINGS[0], "ab", strict=True)]
    remember.submit("s", drafts, lane="chat", writer="test")
    api.flush()
    assert len(api.texts()) == 1


def test_dedup_never_merges_across_metadata(api):
    outcomes = [
        api.remember("The user prefers tea", metadata=metadata)["outcome"]
        for metadata in ({"user": 1, "a": 0}, {"user": 2, "a": 0}, {}, {"a": 0, "user": 1})
    ]
    assert outcomes == ["stored", "stored", "stored", "duplicate"]
    assert api.remember("User prefers tea.", metadata={"user": 3})["outcome"] == "stored"


def test_what_is_retired_or_expired_is_no_twin(api):
    api.delete(f"memories/{api.remember('The fan is automatic')['id']}")
    api.remember("The door is open", expires_at="2020-01-01T00:00:00Z")
    assert [api.remember(text)["outcome"] for text in ("The fan is automatic", "The door is open")] == [
        "stored"
    ] * 2


def test_true_and_one_are_different_metadata(api):
    ids = [api.remember("The fan is automatic", metadata={"site": site})["id"] for site in (1, True)]
    listed = api.get('memories?space=s&metadata={"site":true}')["items"]
    assert [memory["id"] for memory in listed] == ids[1:] != ids[:1]
