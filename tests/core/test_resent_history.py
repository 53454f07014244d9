"""History without ids adds only what is new."""

import random

import pytest
from django.db import connection

from memory.intake import resent
from memory.intake.resent import Said, overlap
from memory.models import Message

pytestmark = pytest.mark.usefixtures("keyword_only")


def chat(length):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": f"Crate {n} is packed."} for n in range(length)]


def stored_after(*requests):
    """Each request is a string of one-letter messages, or a list of longer ones."""
    stored = []
    for request in requests:
        sent = [Said(words, None) for words in request]
        known = overlap(stored, sent)
        stored += [said for index, said in enumerate(sent) if index not in known]
    return [said.digest for said in stored]


def test_case_50_a_sliding_window_stores_each_message_once(api):
    history = chat(120)
    for end in range(2, 121, 2):
        assert api.capture(*history[max(0, end - 20) : end])["accepted"] == 2
    assert list(Message.objects.order_by("position").values_list("text", flat=True)) == [
        message["content"] for message in history
    ]


def test_case_50_an_edit_adds_only_itself_however_often_it_is_sent(api):
    history = chat(202)
    api.capture(*history[:200])
    history[2] = {"role": "user", "content": "Crate 2 is still open."}
    assert [api.capture(*history[:end])["accepted"] for end in (200, 200, 202, 202)] == [1, 0, 2, 0]


@pytest.mark.parametrize(
    ("requests", "expected"),
    [
        (["ab", "cd", "cd", "ef", "cd"], "abcdcdefcd"),  # only what is new is sent, and it repeats
        (["abcd", "cdcd"], "abcdcd"),
        (["abcdef", "cdefab"], "abcdefab"),
        (["abcdef", "efcd"], "abcdefcd"),
        (["abcd", "dab"], "abcdab"),
        (["ab", "bc", "cd"], "abcd"),
        (["abcdef", "cdef"], "abcdef"),  # a window that is sent twice
        (["abcdef", "cdeX", "eXgh"], "abcdefXgh"),  # a regenerated reply
        (["abcdef", "abcdXf", "abcdXf", "abcdXfgh"], "abcdefXgh"),
        (["abcdef", "Xbcdef", "Xbcdefg"], "abcdefXg"),
        (["abcdef", "abef", "abefg"], "abcdefg"),  # messages were deleted
        (["abcdefgh", "Sefghij", "Sghijkl"], "abcdefghSijkl"),  # a summary stands for the start
        (["abcdefgh", "abXY", "abXYg"], "abcdefghXYg"),  # said again on another branch
        (["ab", "X", "aXc"], "abXc"),
    ],
)
def test_what_is_new_is_told_from_what_is_sent_again(requests, expected):
    assert "".join(stored_after(*requests)) == expected


@pytest.mark.parametrize("window", [4, 5, 20, 1000])
def test_any_window_over_a_chat_with_real_repeats_stores_the_chat(window):
    for seed in range(30):
        chance, history = random.Random(seed), []
        for turn in range(60):
            repeats = turn % 2 and chance.random() < 0.7
            history += (
                ["go on", "done"] if repeats else [chance.choice(["yes", f"ask {turn}"]), f"reply {turn}"]
            )
        windows = (history[max(0, end - window) : end] for end in range(2, len(history) + 1, 2))
        assert stored_after(*windows) == history, seed


def test_a_window_from_the_middle_of_a_long_conversation_is_found(api):
    history = chat(400)
    api.capture(*history)
    assert api.capture(*history[200:206], "Crate 206 was sent back.") == {"accepted": 1, "repeated": 6}


def test_the_same_words_at_another_time_are_new(api):
    def at(day):
        return [message | {"at": f"2025-03-{day}T09:00:00Z"} for message in chat(4)]

    assert [api.capture(*at(day))["accepted"] for day in (10, 11, 11, 10)] == [4, 4, 0, 0]


def test_the_cost_follows_the_request_and_not_the_conversation(api, monkeypatch):
    def cost(length):
        history, compared, queries = chat(length + 2), [], []
        api.capture(*history[:length], conversation=f"of {length}")
        with (
            monkeypatch.context() as patch,
            connection.execute_wrapper(
                lambda execute, sql, *more: queries.append(sql) or execute(sql, *more)
            ),
        ):
            patch.setattr(resent, "overlap", lambda *lists: compared.append(len(lists[0])) or overlap(*lists))
            assert api.capture(*history[-20:], conversation=f"of {length}")["accepted"] == 2
        return compared, len(queries)

    assert cost(200) == cost(2000)


def test_one_message_said_thousands_of_times_is_matched_in_linear_work(monkeypatch):
    compared, is_same = [], resent._Matcher._is_same
    monkeypatch.setattr(resent._Matcher, "_is_same", lambda *given: compared.append(1) or is_same(*given))
    assert len(stored_after("a" * 3000, "a" * 3002)) == 3002
    assert len(compared) < 3000 * (2 * resent.PLACES_TRIED + 2)
