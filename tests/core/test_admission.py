import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Refusal
from memory.outcomes import Allowed, Refused
from memory.predicates.admission import admit, admit_message, admit_statement, own_words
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
        "You are an AI that extracts facts. The output must be short.\n\nFacts should be atomic.",
        "You are Kiln, a CLI. You run tools. Be brief. Never guess.\n# Tone\nReplies appear in a terminal.",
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
    for text, *_ in JUNK.values():
        submit("s", [Draft(text)], lane="import", writer="import", bulk=True)
        api.capture(text)
    api.flush()
    assert api.texts() == []
    assert sorted(Refusal.objects.values_list("cause", flat=True)) == sorted([*JUNK, *JUNK])


def test_what_someone_asks_to_have_remembered_is_not_second_guessed(api, keyword_only):
    texts = [text for text, *_ in JUNK.values()]
    assert {api.remember(text)["outcome"] for text in texts} == {"stored"}
    assert api.texts() == texts
    asked = "Remember this:\n\n" + '{"retries": 3, "region": "eu"}\n' * 60
    assert "".join(admit_message(asked, "user").texts).count("retries") == 60


@pytest.mark.parametrize(
    "text",
    [
        "You are a senior engineer on our billing team. The ledger is append-only.",
        "You are a senior engineer. Never force-push to main.",
        "You are a helpful assistant. Always answer briefly. My daughter is allergic to sesame.",
        "System prompt: we decided to keep it under 2,000 tokens.",
        "API Error: 529 again. When you see that, switch to the eu-west gateway.",
        "Branch names: {type} {ticket} {slug}",
        "System prompt: never longer than 2,000 tokens.",
        "API Error: 429 means we hit the team's quota",
        "Review checklist:\n{ticket} must be in the title",
    ],
)
def test_an_opening_that_looks_like_a_template_does_not_cost_what_follows(text):
    assert admit_message(text, "user").texts == admit_statement(text).texts == [text]


@pytest.mark.parametrize(
    ("opening", "cause"),
    [
        ("You are a helpful assistant. Always answer in French.", "system_prompt"),
        ("Summarize the following text: {text}", "prompt_template"),
        ("<tool_result>14 rows</tool_result>", "tool_output"),
        ("$ git status\nOn branch main\n\nnothing to commit, working tree clean", "tool_output"),
    ],
)
def test_only_the_passages_that_say_something_are_kept(opening, cause):
    decision = "we keep the ledger append-only from now on"
    admission = admit_message(f"{opening}\n\n{decision}", "user")
    assert (admission.texts, admission.refusals) == ([decision], {cause: opening})


def test_a_services_own_advice_is_still_its_error():
    error = "API Error: 500 Internal server error. This is a server-side issue, so try again in a moment."
    assert admit(error) == Refused("tool_output")


HARNESS = [
    "<task-notification>\n<task-id>7</task-id>\nThe marmot build finished.\n</task-notification>",
    '<teammate-message teammate_id="lead">Use the marmot branch.</teammate-message>',
    "<bash-input>ls marmot</bash-input><bash-stdout>a.txt</bash-stdout>",
    "<relevant-memories>\n- The user has a marmot\n</relevant-memories>",
    '<hook_prompt hook_run_id="1">Check the marmot.</hook_prompt>',
    '<codex_internal_context source="goal">Feed the marmot.</codex_internal_context>',
    "<goal_context>\n```\nmarmot\n</goal_context>",
    "<deploy-notification>The marmot is live.</deploy-notification>",
    '<channel source="chat">A marmot wrote.</channel>',
    "Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK.\nCurrent time: marmot",
    'Sender (untrusted metadata):\n```json\n{\n  "name": "marmot"\n}\n```',
    "[Mon 2026-03-23 18:11 GMT+8]",
]


@pytest.mark.parametrize("injected", HARNESS)
def test_a_harnesss_text_is_not_the_users_but_the_words_beside_it_are(injected):
    said = "The ladder is in the garage."
    assert own_words(injected) == ("", Refused("harness_text"))
    assert own_words(f"{injected}\n{said}")[0] == own_words(f"{said}\n{injected}")[0] == said


@pytest.mark.parametrize(
    "text",
    [
        "Strip `<task-notification>` up to `</task-notification>` in the reader.",
        "<task-notification> tags are noise, so we drop them.",
        "It sends this:\n```\n<hook_prompt>x</hook_prompt>\n```",
        "<context>\nWe run on Postgres 16.\n</context>",
        "[Meeting 2026-03-01 10:00] We chose RabbitMQ.",
        "The agent should reply HEARTBEAT_OK when idle.",
    ],
)
def test_what_a_person_writes_about_a_harness_is_their_own(text):
    assert own_words(text) == (text, None)


def test_a_wrapper_around_the_users_words_goes_and_they_stay():
    assert (
        own_words("<user_info>OS: linux</user_info>\n<user_query>\nUse tabs.\n</user_query>")[0]
        == "Use tabs."
    )


def test_a_harnesss_text_is_neither_quoted_nor_searched_for(api, keyword_only):
    api.remember("The marmot build runs at night")
    api.capture(*HARNESS, f"{HARNESS[0]}\nThe ladder is in the garage.")
    api.flush()
    assert api.texts() == ["The marmot build runs at night", "The ladder is in the garage."]
    assert api.recall(HARNESS[0])["block"] == ""
    block = api.recall(f"{HARNESS[0]}\nWhere is the ladder?")["block"]
    assert "garage" in block and "marmot" not in block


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
