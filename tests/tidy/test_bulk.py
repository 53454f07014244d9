"""Changes in bulk, their undo, and the pairs that deserve a look."""

import pytest

from memory import purge
from memory.access import OPERATOR, Grant
from memory.errors import Forbidden, NotFound, TooLarge
from memory.models import AuditEntry, BulkChange, ForgetRequest, Memory, Message, Space
from memory.predicates.tidying import contradictions
from memory.tidy import bulk, pairs
from memory.tidy.bulk import BulkAction, Undone

TEXTS = ["The greenhouse fan is automatic.", "The ladder is in the garage.", "Deliveries leave at dawn."]


@pytest.fixture
def ids(api):
    return [api.remember(text, category=f"kind{at}")["id"] for at, text in enumerate(TEXTS)]


def change(ids, action, category="", grant=OPERATOR):
    return bulk.carry_out(grant, Space.objects.get(name="s"), ids, BulkAction(action), "test", category)[1]


def states():
    return list(Memory.objects.said().order_by("id").values_list("state", "pinned", "category"))


def test_each_change_is_logged_and_undone_exactly(api, ids):
    api.patch(f"memories/{ids[0]}", pinned=True)
    before = states()
    for action, count in (("retire", 3), ("pin", 2), ("unpin", 1), ("recategorise", 3)):
        made = change(ids, action, "junk")
        assert states() != before
        assert AuditEntry.objects.latest("id").what.startswith(f"{count} memor")
        assert bulk.undo(OPERATOR, made, "test") == Undone(count, 0)
        assert states() == before
    assert TEXTS[1] in api.recall("Where is the ladder?")["block"]


def test_copies_that_leave_together_are_all_counted_and_all_come_back(api):
    for name in "abc":
        api.capture(TEXTS[0], conversation=name)
    api.flush()
    made = change(list(Memory.objects.said().values_list("id", flat=True)), "retire")
    assert (len(made.steps), api.texts()) == (3, [])
    assert bulk.undo(OPERATOR, made, "test") == Undone(3, 0)
    assert api.texts() == [TEXTS[0]] * 3


def test_an_undo_leaves_what_was_decided_afterwards(api, ids):
    slot = api.remember("The port is 5432.", slot="port")["id"]
    api.capture("Good morning to you all.")
    made = change([*ids, slot], "retire")
    api.remember("The port is 5433.", slot="port")
    api.post(f"memories/{ids[0]}/restore")
    api.delete(f"memories/{ids[0]}")
    ForgetRequest.objects.create(space=made.space, message=Message.objects.get(), memory_ids=[ids[1]])

    assert bulk.undo(OPERATOR, made, "test") == Undone(1, 3)
    assert api.texts() == [TEXTS[2], "The port is 5433."]


def test_erasing_has_no_undo_and_takes_the_category_out_of_earlier_changes(ids):
    change(ids, "recategorise", "junk")
    with pytest.raises(Forbidden):
        change(ids[:1], "erase", grant=Grant(erases=False))
    assert change(ids[:1], "erase") is None
    purge.purge_owed()
    assert [step[1] for step in BulkChange.objects.get().steps] == ["kind1", "kind2"]


def test_another_spaces_memories_and_too_many_are_refused(api, ids):
    with pytest.raises(NotFound):
        change([api.remember(TEXTS[0], space="other")["id"]], "retire")
    with pytest.raises(TooLarge):
        change(list(range(1, 502)), "erase")
    assert {state for state, _, _ in states()} == {"current"}


def test_only_the_counted_memories_change_and_bad_ids_change_nothing(api, ids, operator):
    counted = operator.get("/memories/bulk/?space=s&q=the").context["ids"]
    api.remember("The gate is blue.")
    form = {"space": "s", "do": "retire"}
    assert operator.post("/memories/bulk/carry-out/", form | {"ids": f"{ids[2]},x"}).status_code == 422
    operator.post("/memories/bulk/carry-out/", form | {"ids": ",".join(map(str, counted))})
    assert api.texts() == [TEXTS[2], "The gate is blue."]


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        (["Ana lives in Lisbon.", "Ana lives in Porto."], 1),
        (["The van is insured.", "The van is not insured."], 1),
        (["The van is insured.", "The van is fully insured."], 0),
        (["Ana lives in Lisbon.", "Rui lives in Lisbon."], 0),
        ([f"The shop sells {thing}." for thing in ("eggs", "jam", "kale", "milk", "rye")], 0),
    ],
)
def test_a_contradiction_is_another_value_for_one_subject(texts, found):
    assert len(list(contradictions(dict(enumerate(texts))))) == found


def test_values_under_other_metadata_or_in_other_slots_do_not_contradict(api):
    api.remember("The user lives in Lisbon.", metadata={"user": 1})
    api.remember("The user lives in Porto.", metadata={"user": 2})
    api.remember("The port number is 80.", slot="web")
    api.remember("The port number is 5432.", slot="db")
    assert pairs.pairs_of(Space.objects.get()).contradictions == []
