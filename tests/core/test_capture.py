import pytest

from memory.index import vectors
from memory.models import Conversation, InboxEntry, Memory, Message, Refusal, Space
from memory.predicates.limits import PASSAGE_LENGTH


def said(role, content, **more):
    return {"role": role, "content": content, **more}


HISTORY = [said("user", "Where is the boiler manual?"), said("assistant", "It is in the hall cupboard.")]


def test_capture_commits_without_embedding_or_promoting(api, monkeypatch):
    monkeypatch.setattr(vectors, "encode", lambda passages: pytest.fail("capture embedded"))
    assert api.capture(*HISTORY) == {"accepted": 2, "repeated": 0}
    assert InboxEntry.objects.filter(done_at=None).count() == 2
    assert not Memory.objects.exists()


def test_a_quote_has_its_speaker_date_and_metadata(api):
    api.capture(
        said("user", "The kiln fires at dawn.", name="Ines", at="2021-03-10T08:00:00Z"), metadata={"team": 7}
    )
    assert api.flush() == {"pending": 0, "deferred": 0}
    [quote] = api.memories()
    assert (quote["kind"], quote["role"], quote["speaker"], quote["conversation"]) == (
        "quote",
        "user",
        "Ines",
        "c",
    )
    assert (quote["at"], quote["metadata"]) == ("2021-03-10T08:00:00Z", {"team": 7})


def test_messages_are_kept_whole_and_in_the_order_given(api):
    blocks = [
        {"type": "thinking", "thinking": "Look it up.", "signature": "c2ln"},
        {"type": "text", "text": "The valve is a DN20."},
        {"type": "tool_use", "id": "t1", "name": "lookup", "input": {"part": "valve"}},
    ]
    result = [{"type": "tool_result", "tool_use_id": "t1", "content": "DN20 brass, 14 in stock"}]
    api.capture(
        said("assistant", blocks, at="2024-02-01T00:00:00Z"), said("user", result, at="2024-01-01T00:00:00Z")
    )
    api.flush()
    assert [message.content for message in Message.objects.order_by("position")] == [blocks, result]
    assert api.texts() == ["The valve is a DN20."]
    assert list(Refusal.objects.values_list("cause", flat=True)) == ["tool_output"]


def test_a_message_id_sent_again_changes_nothing(api):
    api.capture(said("user", "The gate code changes on Mondays.", id="m1"))
    again = api.capture(
        said("user", "Other words", id="m1"), said("user", "New", id=2), said("user", "New", id=2)
    )
    assert again == {"accepted": 1, "repeated": 2}
    assert api.capture(said("user", "Elsewhere", id="m1"), conversation="d")["accepted"] == 1


def test_history_sent_again_from_its_start_is_repeated(api):
    api.capture(*HISTORY)
    as_blocks = said("assistant", [{"type": "text", "text": HISTORY[1]["content"]}])
    assert api.capture(HISTORY[0], as_blocks, "Which shelf?") == {"accepted": 1, "repeated": 2}
    assert api.capture(*HISTORY, "Which shelf?") == {"accepted": 0, "repeated": 3}


def test_history_is_recognised_after_a_reply_was_regenerated(api):
    api.capture(*HISTORY, "Which shelf?", said("assistant", "The top one."))
    retold = [*HISTORY, "Which shelf?", said("assistant", "The second from the top.")]
    assert api.capture(*retold) == {"accepted": 1, "repeated": 3}
    assert api.capture(*retold, "And the warranty?") == {"accepted": 1, "repeated": 4}


def test_the_same_words_said_later_are_a_new_message(api):
    api.capture(*HISTORY)
    assert api.capture(HISTORY[1])["accepted"] == 1
    assert api.capture(HISTORY[0], said("assistant", "It has moved to the attic."))["accepted"] == 2


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("capture", {"conversation": "c", "messages": HISTORY}),
        ("remember", {"text": "Bins go out on Tuesday"}),
    ],
)
def test_an_idempotency_key_gives_the_first_reply_again(api, path, fields):
    body, key = {"space": "s", "lane": "chat", **fields}, {"Idempotency-Key": "k1"}
    first = api.call("POST", path, body, **key).json()
    entries = InboxEntry.objects.count()
    assert api.call("POST", path, body, **key).json() == first
    assert api.call("POST", path, body | {"lane": "other"}, **key).status_code == 409
    assert InboxEntry.objects.count() == entries


def test_every_part_of_a_long_message_can_be_found(api):
    filler = "The committee went through the agenda at length and settled very little. " * 60
    api.capture(f"{filler}\n\nThe spare pump lives behind the potting shed.\n\n{filler}")
    api.flush()
    assert all(len(text) <= PASSAGE_LENGTH and text.endswith(".") for text in api.texts())
    assert "behind the potting shed" in api.recall("where is the spare pump?")["block"]


def test_a_prefix_of_spaces_can_switch_quotes_off(api):
    api.patch("spaces/user", quotes=False)
    api.patch("spaces/user/2", quotes=True)
    for space in ("user/1", "user/2", "users"):
        api.capture(*HISTORY, space=space)
        api.flush(space)
    assert [len(api.texts(space)) for space in ("user/1", "user/2", "users")] == [0, 2, 2]
    assert Message.objects.count() == 6


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"space": ""}, "space"),
        ({"space": "a//b"}, "space"),
        ({"lane": " "}, "lane"),
        ({"colour": "red"}, "colour"),
        ({"metadata": {"a": {"b": 1}}}, "metadata.a"),
        ({"messages": [HISTORY[0], said("narrator", "Once")]}, "messages.1.role"),
        ({"messages": [HISTORY[0], said("user", "x", at="last week")]}, "messages.1.at"),
        ({"messages": [HISTORY[0], said("user", "x", at="9999-12-31T23:59:59-12:00")]}, "messages.1.at"),
        ({"messages": [HISTORY[0], said("user", [{"text": "x"}])]}, "messages.1.content.0"),
        ({"messages": [HISTORY[0], said("user", 5)]}, "messages.1.content"),
    ],
)
def test_a_refused_capture_names_the_field_and_stores_nothing(api, change, named):
    reply = api.call(
        "POST", "capture", {"space": "s", "lane": "chat", "conversation": "c", "messages": HISTORY} | change
    )
    assert reply.status_code == 422
    assert reply.json()["error"]["message"].startswith(named)
    assert not Space.objects.exists() and not Conversation.objects.exists()


@pytest.mark.parametrize(
    ("body", "status"), [(b"{", 400), (b"\xff\xfe", 400), (b"[]", 422), (b"[" * 100_000, 422)]
)
def test_a_body_that_is_no_json_object_is_named(api, body, status):
    reply = api.call("POST", "capture", body)
    assert (reply.status_code, reply.json()["error"]["message"][:5]) == (status, "body:")


def test_a_body_over_the_limit_gets_a_json_413(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    reply = api.call("POST", "remember", {"space": "s", "lane": "chat", "text": "x" * 1000})
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_a_time_without_a_zone_is_in_the_installations(api, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    api.remember("The ferry left", at="2024-05-01T09:00:00")
    assert api.memories()[0]["at"] == "2024-05-01T00:00:00Z"


def test_history_sent_again_under_a_changed_system_prompt_is_repeated(api):
    history = ["The van is blue.", {"role": "assistant", "content": "A blue van it is."}]
    monday, tuesday = ({"role": "system", "content": f"Today is {day}."} for day in ("Monday", "Tuesday"))
    api.capture(monday, *history)
    assert api.capture(monday, *history) == {"accepted": 0, "repeated": 3}
    assert api.capture(tuesday, *history, "It has a roof rack.") == {"accepted": 2, "repeated": 2}
