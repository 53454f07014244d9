from memory.intake import remember
from memory.intake.drafts import Draft
from memory.models import Message


def port(api, number, year, **more):
    return api.remember(
        f"The database port is {number}", slot="db.port", at=f"{year}-01-01T00:00:00Z", **more
    )


def ports_in(reply):
    return [item["text"][-4:] for item in reply["items"] if item["packed"]]


def test_a_slot_has_one_current_value_and_a_history(api):
    old, new = port(api, 5432, 2020, pinned=True), port(api, 6543, 2022)
    assert (old["outcome"], new["outcome"]) == ("stored", "revised")
    assert ports_in(api.recall("database port")) == ["6543"]
    assert ports_in(api.recall("database port", as_of="2021-01-01T00:00:00Z")) == ["5432"]
    memory = api.get(f"memories/{new['id']}")
    assert memory["pinned"]
    assert [(step["id"], step["action"]) for step in memory["history"]] == [
        (old["id"], "stored"),
        (old["id"], "revised"),
        (new["id"], "stored"),
    ]
    assert [item["id"] for item in api.get("memories?space=s&slot=db.port")["items"]] == [new["id"]]


def test_an_older_value_that_arrives_late_goes_into_history(api):
    for number, year in ((1111, 2020), (3333, 2024), (2222, 2022)):
        port(api, number, year)
    found = [
        ports_in(api.recall("database port", as_of=f"{year}-01-01T00:00:00Z")) for year in (2021, 2023, 2025)
    ]
    assert found == [["1111"], ["2222"], ["3333"]]


def test_the_same_text_may_fill_two_slots(api):
    assert [api.remember("It listens on 8080", slot=slot)["outcome"] for slot in "aba"] == [
        "stored",
        "stored",
        "duplicate",
    ]


def test_replaces_follows_a_memory_to_its_latest_version(api):
    first = api.remember("Standup is at nine")
    api.remember("Standup is at ten", replaces=first["id"])
    assert api.remember("Standup is at eleven", replaces=first["id"])["outcome"] == "revised"
    assert api.texts() == ["Standup is at eleven"]


def test_replaces_cannot_name_another_spaces_memory(api):
    theirs = api.remember("Standup is at nine", space="other")
    reply = api.call(
        "POST", "remember", {"space": "s", "lane": "chat", "text": "At ten", "replaces": theirs["id"]}
    )
    assert reply.json()["error"]["message"].startswith("replaces")
    remember.submit("s", [Draft("Standup is at ten", replaces=theirs["id"])], lane="chat", writer="test")
    api.flush()
    assert (api.texts("other"), api.texts()) == (["Standup is at nine"], ["Standup is at ten"])


def test_a_retired_memory_can_be_restored(api):
    memory = api.remember("The ladder is in the garage")["id"]
    assert api.delete(f"memories/{memory}")["state"] == "retired"
    assert api.recall("where is the ladder?")["block"] == ""
    assert api.post(f"memories/{memory}/restore")["id"] == memory
    assert "garage" in api.recall("where is the ladder?")["block"]


def test_restoring_an_old_value_revises_the_current_one(api):
    old = port(api, 5432, 2020)
    port(api, 6543, 2022)
    assert api.post(f"memories/{old['id']}/restore")["slot"] == "db.port"
    assert api.texts() == ["The database port is 5432"]


def test_an_edit_makes_a_new_version_and_a_refused_one_changes_nothing(api):
    memory = api.remember("the ladder is in the garage", category="tools")["id"]
    assert (
        api.call("PATCH", f"memories/{memory}", {"text": "<private>a</private>", "pinned": True}).status_code
        == 422
    )
    assert not api.get(f"memories/{memory}")["pinned"]
    edited = api.patch(f"memories/{memory}", text="The ladder is in the garage.", pinned=True)
    assert (edited["category"], edited["pinned"]) == ("tools", True)
    assert api.get(f"memories/{memory}")["replaced_by"] == edited["id"]


def test_retiring_a_fact_takes_its_quotes_out_and_restoring_brings_them_back(api):
    api.capture("I keep the ladder in the garage.", "The dog is called Biscuit.")
    cited = Message.objects.get(position=0).id
    fact = Draft("The user's ladder is in the garage", kind="fact", message_ids=(cited,))
    remember.submit("s", [fact], lane="chat", writer="test")
    api.flush()
    memory = api.get("memories?space=s&kind=fact")["items"][0]["id"]
    api.delete(f"memories/{memory}")
    assert api.texts() == ["The dog is called Biscuit."]
    api.post(f"memories/{memory}/restore")
    assert len(api.texts()) == 3


def test_a_listing_filters_before_it_pages(api):
    for number in range(9):
        api.remember(
            f"Crate {number} is full", metadata={"row": number % 3}, category="odd" if number % 2 else "even"
        )
    path = 'memories?space=s&limit=1&category=even&metadata={"row":0}'
    first = api.get(path)
    second = api.get(f"{path}&cursor={first['next']}")
    assert [item["text"] for item in first["items"] + second["items"]] == [
        "Crate 6 is full",
        "Crate 0 is full",
    ]
    assert second["next"] is None


def test_a_slot_takes_any_value_that_is_not_identical(api):
    outcomes = [api.remember(value, slot="x")["outcome"] for value in ("yes", "no", "main", "Main", "Main")]
    assert outcomes == ["stored", "revised", "revised", "revised", "duplicate"]


def test_as_of_finds_one_value_after_one_that_was_dated_ahead_is_revised(api):
    api.remember("The rate limit is 900", slot="limit", at="2020-01-01T00:00:00Z")
    api.remember("The rate limit is 1000", slot="limit", at="2090-01-01T00:00:00Z")
    api.remember("The rate limit is 950", slot="limit", at="2021-01-01T00:00:00Z")
    block = api.recall("what is the rate limit?", as_of="2022-01-01T00:00:00Z")["block"]
    assert "950" in block and "900" not in block


def test_restoring_what_was_said_again_makes_no_twin(api):
    first = api.remember("The fan is automatic")["id"]
    api.delete(f"memories/{first}")
    second = api.remember("The fan is automatic")["id"]
    assert api.post(f"memories/{first}/restore")["id"] == second
    assert api.texts() == ["The fan is automatic"]
