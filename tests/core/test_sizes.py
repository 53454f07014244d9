"""What is too large is refused or cut before work is done on it, and what is large is done in slices."""

import json
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory import flush, spaces
from memory.embedding import embedder
from memory.errors import TooLarge
from memory.index import backlog, vectors
from memory.index.key_table import unit
from memory.index.keys import Passage
from memory.intake import capture, jobs
from memory.intake.endings import earlier_versions
from memory.models import Encoding, Memory, Message
from memory.predicates import json_size
from memory.predicates.long_prompts import readable_part

JSON = st.recursive(
    st.text('a,"\\[{', max_size=8) | st.integers(0, 9),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text('k"\\,', max_size=3), inner, max_size=4)
    ),
)


def values_in(value):
    """An empty list or object counts as if it held one."""
    inner = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else max(len(inner), 1) + sum(map(values_in, inner))


@given(JSON, st.integers(1, 9))
def test_values_are_counted_outside_strings_wherever_a_piece_ends(value, piece):
    count = values_in(value)
    body = json.dumps(value).encode() + b" " * 2 * count
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_size, "_PIECE_BYTES", piece)
        patch.setattr(json_size, "BODY_VALUES", count)
        json_size.check_value_count(body)
        patch.setattr(json_size, "BODY_VALUES", count - 1)
        with pytest.raises(TooLarge):
            json_size.check_value_count(body)


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (lambda: [{}] * 1_000_000, "JSON values"),
        (lambda: [{}] * 10_001, "messages: must be at most 10,000"),
        (lambda: [{"role": "user", "content": [0] * 10_001}], "messages.content: must be at most 10,000"),
        (lambda: [{"role": "user", "content": "a " * 15_000_000}], "2,000,000 characters"),
        (lambda: [{"role": "user", "content": [{"type": "text", "text": "a " * 600_000}] * 2}], "2,000,000"),
    ],
)
def test_a_capture_past_a_limit_is_refused_before_it_is_redacted(api, monkeypatch, messages, cause):
    for name in ("clean", "clean_blocks"):
        monkeypatch.setattr(capture, name, None)
    reply = api.call(
        "POST", "capture", {"space": "s", "lane": "chat", "conversation": "c", "messages": messages()}
    )
    assert (reply.status_code, cause in reply.json()["error"]["message"]) == (413, True)


@pytest.mark.sqlite
def test_of_a_huge_prompt_the_start_and_the_request_at_its_end_are_read(api):
    api.remember("The staging database listens on port 6543.")
    prompt = "at frame 17 (main.js:12)\n" * 1_200_000 + "Which port does the staging database use?"
    assert len(readable_part(prompt)) < 120_000
    assert "6543" in api.recall(prompt)["block"]


def test_the_end_of_a_huge_prompt_is_not_read_if_it_may_be_private():
    assert "Zebulon" not in readable_part("a " * 200_000 + "<PRIVATE>" + "b " * 200_000 + "Zebulon")


def test_captured_bytes_have_a_daily_limit_that_follows_the_ceiling(api):
    def send(number):
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "." * 3_000_000}
        body = {"space": "s", "lane": "chat", "conversation": "c"}
        return api.call("POST", "capture", body | {"messages": [{"role": "user", "content": [result]}]})

    spaces.configure("s", daily_ceiling=1000)
    assert [send(number).status_code for number in range(3)] == [200, 200, 403]
    assert Message.objects.count() == 2
    assert api.capture("The van is blue.")["accepted"] == 1
    spaces.configure("s", daily_ceiling=2**20)
    assert send(2).status_code == 200


def test_erasing_a_slot_costs_no_query_for_each_version(api, django_assert_max_num_queries):
    for number in range(30):
        last = api.remember(f"The port is {7000 + number}.", slot="port")
    current = Memory.objects.get(id=last["id"])
    with django_assert_max_num_queries(3):
        assert len(earlier_versions(current)) == 29
    api.delete(f"memories/{last['id']}?erase=true")
    assert not Memory.objects.filter(text__contains="port").exists()


def test_a_long_message_is_found_by_its_words_first_and_holds_up_no_other_space(api):
    api.capture(" ".join(f"Crate c{number} is on the shelf." for number in range(1000)), space="long")
    api.capture("The ladder is in the garage.", space="short")
    while jobs.flush_inboxes():
        pass
    assert {each.memory.space.name for each in Encoding.objects.all()} == {"short"}
    early = api.recall("Where is crate c77?", space="long")
    assert "c77 " in early["block"] and "keywords only" in early["notices"][0]
    assert api.post("flush", space="long")["pending"] > 0
    assert api.flush("long")["pending"] == 0
    assert api.recall("Where is crate c77?", space="long")["notices"] == []


def test_what_is_embedded_later_gets_the_keys_and_the_standing_that_it_would_have_got_at_once(
    api, monkeypatch
):
    said = [
        ("assistant", "Is there anything that I should know before I plan the meals?"),
        ("user", "I am allergic to peanuts. Please never suggest them."),
        ("assistant", "Thanks!"),
        ("user", "We moved to Leeds last spring. " * 40),
    ]
    messages = [capture.Incoming(role, text) for role, text in said]
    monkeypatch.setattr(backlog, "IMPORT_PAUSE", timedelta())
    for space in ("at-once", "later"):
        capture.capture(space, "c", messages, lane="chat", bulk=space == "later")
        jobs.flush_inboxes()
    assert not Encoding.objects.filter(memory__space__name="later").exists()
    while backlog.embed_backlog():
        pass
    at_once, later = (
        list(
            Memory.objects.filter(space__name=space)
            .order_by("id")
            .values_list("standing", "encoding__key_kinds")
        )
        for space in ("at-once", "later")
    )
    assert at_once == later and "own_words" in dict(later)


def test_a_waiting_flush_leaves_an_import_to_the_workers_unless_they_do_nothing(api):
    messages = [capture.Incoming("user", f"Crate c{number} is on the shelf.") for number in range(70)]
    capture.capture("s", "old", messages, lane="import", bulk=True)
    api.capture("The ladder is in the garage.")
    steps = flush.flush_in_steps("s", 600, patience=600)
    for _ in range(5):
        next(steps)
    assert api.texts() == ["The ladder is in the garage."]
    jobs.flush_inboxes()
    for _ in range(5):
        next(steps)
    assert (Memory.objects.count(), Encoding.objects.count()) == (71, 1)
    list(flush.flush_in_steps("s", 600, patience=0.1))
    assert Encoding.objects.filter(memory__kind="quote").count() == 71


def test_a_flush_that_stood_in_for_slow_workers_gives_the_embedding_back(api, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH", 10)
    messages = [capture.Incoming("user", f"Crate c{number} is on the shelf.") for number in range(70)]
    capture.capture("s", "old", messages, lane="import", bulk=True)
    jobs.flush_inboxes()
    steps = flush.flush_in_steps("s", 600, patience=0.01)
    pause = next(pause for pause in steps if Encoding.objects.exists())
    assert (Encoding.objects.count(), pause) == (10, 0.01)


def test_in_bulk_a_context_key_is_blended_and_close_to_the_embedded_one(embedding_model):
    asked = Passage("Which instrument did you play as a child?", "quote", "assistant")
    answer = Passage("The oboe, for six years.", "quote", "user", context=asked.text)
    exact, blended = (
        unit(
            np.frombuffer(
                vectors.encode_with(embedder.current(), [asked, answer], in_bulk=how)[1].vectors, np.int8
            ).reshape(2, -1)
        )
        for how in (False, True)
    )
    assert max(0.85, exact[1] @ blended[0]) < exact[1] @ blended[1] < 0.99
