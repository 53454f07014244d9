import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.models import Refusal
from memory.outcomes import Allowed, Refused
from memory.predicates.admission import admit
from memory.predicates.limits import PASSAGE_LENGTH
from memory.predicates.passages import cut

JUNK = {
    "acknowledgement": [
        "ok",
        "Thanks!",
        "OK, thank you so much.",
        "👍",
        "Sounds good, go ahead",
        "You’re welcome! Let me know if you need anything else.",
        "Hi! How can I help you today?",
    ],
    "status_check": ["status?", "Are you still there?", "ping", "HEARTBEAT_OK", "hey, any updates?"],
    "tool_output": [
        "<tool_result>14 rows</tool_result>",
        "$ git status\nOn branch main\nnothing to commit, working tree clean",
        "You've hit your limit · resets 3pm",
        'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 3',
        "total 8\ndrwxr-xr-x 2 ana ana 4096 Jan 1 src\n-rw-r--r-- 1 ana ana 12 Jan 1 a.txt",
    ],
    "json_blob": [
        '{"facts": []}',
        "[1, 2, 3]",
        "{'status': 'ok', 'count': None}",
        '```json\n{"ok": true}\n```',
        '{"facts": [{"text": "The user li',
    ],
    "system_prompt": [
        "You are a helpful assistant.",
        "Act as a senior code reviewer. Respond only in JSON.",
        "You are Ledger, an expert in tax. Always cite the statute.",
    ],
    "prompt_template": [
        "Extract the facts from this conversation: {conversation}",
        "Analyze the following conversation and return only valid JSON.",
        "Context: {{ context }}\nQuestion: {{ question }}",
    ],
}
MEMORY = [
    "Port 8080",
    "You are an assistant professor at Leeds",
    "You are the release manager. Never deploy on Fridays.",
    "Review apps are named {branch}.",
    "ERROR 1045 means a wrong password\nERROR 2002 means no socket",
    "Berlin.",
    "Go",
    "42",
    "Yes, on Tuesday",
    "No, Postgres",
    "Booked.",
    "Thanks, I moved to Lisbon last week",
    "The status page is at status.example",
    "You are an inspiration to the whole choir!",
    "The route is /users/{id}/orders/{order}",
    'Set {"retries": 3} in the config before you deploy',
    '{"retries": 3} is what the staging config must hold',
    "[[Kiln]] needs Redis",
    "The API must return only JSON",
    "KeyError: 3 means that the cache was cold",
    "Why does this happen on every second deploy?\nTraceback (most recent call last):\nKeyError: 3",
]


@pytest.mark.parametrize(("cause", "text"), [(cause, text) for cause in JUNK for text in JUNK[cause]])
def test_what_is_not_memory_is_refused_with_its_cause(cause, text):
    assert admit(text) == Refused(cause)


@pytest.mark.parametrize("text", MEMORY)
def test_what_carries_a_fact_is_admitted(text):
    assert admit(text) == Allowed()


def test_notes_and_messages_pass_the_same_predicate(api):
    for cause, (text, *_) in JUNK.items():
        assert api.remember(text) == {"outcome": "refused", "id": None, "cause": cause}
        api.capture(text)
    api.flush()
    assert api.texts() == []
    assert sorted(Refusal.objects.values_list("cause", flat=True)) == sorted([*JUNK, *JUNK])


def test_a_bare_yes_is_memory_only_after_a_question_of_fact(api):
    for name, question in enumerate(("Do you want me to go on?", "Noted. Are you allergic to nuts?")):
        api.capture({"role": "assistant", "content": question}, "Yes.", conversation=str(name))
    api.flush()
    assert [memory["conversation"] for memory in api.memories() if memory["text"] == "Yes."] == ["1"]


def test_a_note_that_is_only_a_credential_is_empty(api):
    assert api.remember("ghp_" + "a" * 36)["cause"] == "empty"


def test_system_and_tool_messages_give_no_quotes(api):
    api.capture(
        {"role": "system", "content": "Speak like a pirate."},
        {"role": "tool", "content": "It is 14 degrees."},
    )
    api.flush()
    assert api.texts() == []
    assert set(Refusal.objects.values_list("cause", flat=True)) == {"system_prompt", "tool_output"}


def test_our_own_block_does_not_come_back_but_the_words_beside_it_do(api):
    api.remember("The ladder is in the garage")
    block = api.recall("where is the ladder?")["block"]
    assert api.remember(block)["cause"] == "recalled_block"
    api.capture(
        f"{block}\n\nI lent the drill to Noor.",
        block[:-10],
        html.escape(block),
        block.partition("\n")[2].rpartition("\n")[0],
    )
    api.flush()
    assert api.texts() == ["The ladder is in the garage", "I lent the drill to Noor."]


def test_a_log_pasted_under_a_question_stays_out(api):
    log = "\n".join(f"2024-01-01 10:00:{second:02} ERROR worker {second} timed out" for second in range(60))
    api.capture(f"Why do the workers time out at ten each morning?\n\n{log}")
    api.flush()
    [quote] = api.texts()
    assert quote.startswith("Why do the workers")


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n", "\n\n", "句子。", "x" * 700, ", "]), max_size=900).map(
        "".join
    )
)
def test_passages_fit_and_lose_nothing(text):
    passages = cut(text)
    assert all(0 < len(passage) <= PASSAGE_LENGTH for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())
