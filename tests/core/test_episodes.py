"""The record of a conversation: what it holds, and how it follows its sources."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from memory.episodes import commands, jobs
from memory.exchange import mirror
from memory.exchange.export import export
from memory.intake import episodes as stored
from memory.intake import erasure
from memory.models import Conversation, Memory, Message, Space
from memory.predicates.limits import EPISODE_LENGTH
from tests.support.work import REJECTED, agent, capture, edit, episodes, run, tool, user

DAY = "2026-03-02T10:00:00Z"
ASKED = "Please add a retry to the payment client."
ENDED = "The payment client now retries three times, with a growing pause between the tries."


def lines(api):
    (episode,) = episodes(api)
    return episode["text"].split("\n")


@pytest.fixture
def worked(api):
    capture(api, "c", DAY, user(ASKED), edit("pay/client.py"), run("make test"), agent(ENDED))
    return episodes(api)[0]


def test_an_episode_says_what_was_asked_done_and_left_open(api):
    todos = [
        {"content": "Add the retry", "status": "completed"},
        {"content": "Document it", "status": "pending"},
    ]
    capture(
        api, "c", DAY,
        user(ASKED),
        agent("Let me look at the client first:"),
        run("grep -rn retry pay"),
        edit("pay/client.py"),
        edit("pay/refused.py", output=REJECTED, failed=True),
        run("cd /srv/shop && uv run pytest -x 2>&1 | tail -5", "1 failed, 8 passed"),
        run("uv run pytest", remark="Run the tests"),
        run("uv run mypy pay", "Exit code 1", failed=True),
        run('git add -A && git commit -m "Retry payments"', "[main 1a2b3c4] Retry payments\n 1 file changed"),
        tool("TodoWrite", todos=todos),
        agent(f"Perfect! {ENDED}"),
    )  # fmt: skip
    assert lines(api) == [
        f"Asked: {ASKED}",
        f"Ended: {ENDED}",
        "Changed: pay/client.py",
        "Committed: Retry payments",
        "Still fails: `uv run mypy pay`",
        "To do: Document it",
        "Worked: `uv run pytest` (Run the tests)",
    ]


def test_the_tools_of_other_agents_are_read_too(api):
    capture(
        api, "c", DAY,
        user(ASKED),
        tool("apply_patch", input="*** Begin Patch\n*** Update File: pay/client.go\n@@\n*** End Patch"),
        tool("shell", '{"output": "", "metadata": {"exit_code": 0}}', command=["bash", "-lc", "go test ./..."]),
        tool("exec_command", "Process exited with code 2", cmd="go vet ./..."),
        tool("write_file", file_path="C:\\shop\\notes\\retry.txt"),
        tool("update_plan", plan=[{"step": "Tell support", "status": "in_progress"}]),
        agent("Now let me run the linter:"),
        tool("read_file", path="pay/other.go"),
    )  # fmt: skip
    assert lines(api)[1:] == [
        "Stopped at: Now let me run the linter:",
        "Changed: pay/client.go, notes/retry.txt",
        "Still fails: `go vet ./...`",
        "To do: Tell support",
        "Worked: `go test ./...`",
    ]


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("npm test -- --watch=false > out.log", ["npm test -- --watch=false"]),
        ("cd web && pnpm lint && pnpm build", ["cd web && pnpm lint", "cd web && pnpm build"]),
        ('pytest -k "a; b"', ['pytest -k "a; b"']),
        ("ls -la; git status", []),
        ('python -c "print(1)"', []),
        ("cat <<EOF > x\nrm -rf /\nEOF", []),
    ],
)
def test_only_commands_that_can_be_used_again_are_kept(command, kept):
    assert commands.worth_keeping(command) == kept


def test_a_narrower_success_does_not_settle_a_failure(api):
    steps = run("pytest", failed=True), run("pytest tests/test_pay.py"), agent(ENDED)
    capture(api, "c", DAY, user(ASKED), *steps)
    assert "Still fails: `pytest`" in lines(api)


def test_a_plain_chat_has_its_subject_and_last_exchange(api):
    asked = ("Help me plan a week in Lisbon.", "Which district is quiet?", "And a day trip from there?")
    replies = ("Start with Alfama.", "Campo de Ourique is.", "Sintra is forty minutes away by train.")
    capture(api, "c", DAY, *(user(one) + agent(other) for one, other in zip(asked, replies, strict=True)))
    assert lines(api) == [f"Asked: {asked[0]}", f"Then: {asked[2]}", f"Ended: {replies[2]}"]
    assert episodes(api)[0]["category"] == "chat"


def test_a_lone_message_and_a_subagent_have_none(api):
    api.capture(ASKED, conversation="lone")
    api.capture(
        {"role": "user", "name": "main agent", "content": ASKED}, *agent(ENDED), conversation="c.agent-1"
    )
    assert episodes(api) == []


def test_it_grows_in_place_until_a_turn_was_given_it(api, worked):
    capture(api, "c", DAY, edit("pay/pause.py"))
    (grown,) = episodes(api)
    assert (grown["id"], "pay/client.py, pay/pause.py" in grown["text"]) == (worked["id"], True)
    turn = api.recall("Where did we leave off?")
    capture(
        api,
        "c",
        DAY,
        user("Now log each try, please."),
        edit("pay/log.py"),
        agent("Each try is logged at the level of a warning."),
    )
    assert episodes(api)[0]["id"] != worked["id"]
    receipt = api.get(f"receipts/{turn['receipt']}")
    assert (receipt["block"], receipt["block_exact"]) == (turn["block"], True)


def test_it_is_no_part_of_the_lists_and_counts_that_callers_know(api, worked):
    assert api.texts() == [ASKED, ENDED]
    status = api.get("status?space=s")["space"]
    assert (status["memories"], status["episodes"]) == ({"note": 0, "fact": 0, "quote": 2}, 1)
    assert [each["id"] for each in api.get("memories?space=s&kind=episode")["items"]] == [worked["id"]]


@pytest.mark.parametrize("erase", ["false", "true"])
def test_what_leaves_recall_leaves_the_episode_at_once(api, worked, erase):
    api.recall("Where did we leave off?")
    api.delete(f"memories/{api.memories()[1]['id']}?erase={erase}")
    assert "three times" not in api.recall("Where did we leave off?")["block"]
    assert lines(api) == [f"Asked: {ASKED}", "Changed: pay/client.py", "Worked: `make test`"]
    assert Memory.objects.filter(text__contains="three times").exists() == (erase == "false")


def test_an_episode_that_was_composed_before_an_erasure_is_not_stored(api, worked, monkeypatch):
    store = stored.store

    def erase_first(*arguments, **named):
        monkeypatch.setattr(stored, "store", store)
        api.delete(f"memories/{api.memories()[1]['id']}?erase=true")
        store(*arguments, **named)
        assert not Memory.objects.filter(text__contains="three times").exists()

    monkeypatch.setattr(stored, "store", erase_first)
    capture(api, "c", DAY, edit("pay/pause.py"))
    assert "pay/pause.py" in episodes(api)[0]["text"]
    assert not Memory.objects.filter(text__contains="three times").exists()


def test_it_goes_when_its_messages_pass_their_retention_time(api, worked):
    erasure.expire_messages(Space.objects.get(), list(Message.objects.values_list("id", flat=True)))
    assert not Memory.objects.filter(text__contains="pay/client.py").exists()


def test_it_is_erased_with_its_conversation(api, worked):
    api.delete("conversations/c?space=s")
    assert episodes(api) == []
    assert not Memory.objects.exclude(text="", about={}).exists()


def test_one_that_a_person_retired_stays_away_until_it_is_restored(api, worked):
    api.delete(f"memories/{worked['id']}")
    capture(api, "c", DAY, edit("pay/pause.py"))
    assert episodes(api) == []
    api.post(f"memories/{worked['id']}/restore")
    assert "pay/pause.py" in episodes(api)[0]["text"]
    assert api.call("PATCH", f"memories/{worked['id']}", {"pinned": True}).status_code == 409


def test_it_passes_redaction_and_the_length_limit(api):
    secret = "".join(["ghp_", "a1B2c3D4" * 4, "e5F6"])
    files = [
        step for n in range(60) for step in (edit(f"{'deep' * 25}/f{n}.py"), run(f"make {'x' * 140}{n}"))
    ]
    capture(api, "c", DAY, user("Deploy it. " * 90), *files, run("deploy --token SECRET"), agent(ENDED * 12))
    # As a release whose rules did not know this secret would have stored it.
    message = Conversation.objects.get().messages.get(blocks__0__input__command="deploy --token SECRET")
    message.blocks[0]["input"]["command"] = f"deploy --token {secret}"
    message.save()
    (episode,) = episodes(api)
    assert len(episode["text"]) <= EPISODE_LENGTH
    assert "deploy --token" in episode["text"]
    assert secret not in json.dumps(list(Memory.objects.values_list("text", "about")))


def test_it_waits_under_the_ceiling(api, settings):
    settings.HOLDFAST = settings.HOLDFAST.model_copy(update={"daily_ceiling": len(ASKED + ENDED) + 20})
    capture(api, "c", DAY, user(ASKED), agent(ENDED))
    assert episodes(api) == []
    assert Conversation.objects.get().episode_due > timezone.now()


def test_the_job_writes_what_is_due_and_one_fault_keeps_no_other_waiting(api, worked, monkeypatch):
    capture(api, "later", "2026-03-03T10:00:00Z", user("Rename the shop module."), agent(ENDED))
    api.flush()
    Memory.objects.filter(kind="episode").delete()
    Conversation.objects.update(episode_due=timezone.now() - timedelta(seconds=1))
    compose = jobs.compose
    monkeypatch.setattr(
        jobs, "compose", lambda each, work: 1 / 0 if each.name == "later" else compose(each, work)
    )
    with pytest.raises(ZeroDivisionError):
        jobs.write_episodes()
    assert (jobs.write_episodes(), jobs.write_episodes()) == (True, False)
    assert Memory.objects.get(kind="episode").text == worked["text"]


def test_it_is_exported_and_mirrored(api, worked, tmp_path):
    rows = [json.loads(line) for line in b"".join(export(Space.objects.all())).splitlines()]
    assert [row["text"] for row in rows if row.get("kind") == "episode"] == [worked["text"]]
    mirror.write(mirror.register(tmp_path, "s", scheduled=False, git=False))
    assert ENDED in (tmp_path / "episodes" / "2026-03.md").read_text()
    assert "episodes/2026-03.md" in (tmp_path / "MEMORY.md").read_text()


def test_a_changed_file_is_an_entity_with_its_episodes(api, worked):
    (node,) = api.get("graph?space=s&query=client.py")["nodes"]
    assert (node["name"], node["kind"]) == ("client.py", "file")
    assert [each["id"] for each in node["episodes"]] == [worked["id"]]


def test_reading_around_a_memory_goes_on_in_both_directions(api):
    api.capture(*(f"Step number {n} of the recipe is long." for n in range(9)))
    api.flush()
    ids = [memory["id"] for memory in api.memories()]
    api.delete(f"memories/{ids[3]}")
    page = api.get(f"memories/{ids[4]}/around?count=2")
    assert [each["id"] for each in page["items"]] == [ids[1], ids[2], ids[4], ids[5], ids[6]]
    assert (page["earlier"], page["later"]) == (ids[0], ids[7])


def test_the_users_decisions_inside_tool_results_are_their_words(api):
    answer = 'User has answered your questions: "Which broker?"="RabbitMQ, because ops forbids Redis". You can now go.'
    reason = f"{REJECTED} To tell you how to proceed, the user said:\nNever force-push in this repo."
    plan = "Move the queue to RabbitMQ, one consumer at a time."
    capture(
        api, "c", DAY,
        user(ASKED),
        tool("AskUserQuestion", answer.replace("now go", "now continue")),
        run("git push --force", reason, failed=True),
        tool("ExitPlanMode", "User has approved your plan. You can now start coding.", plan=plan),
        tool("ExitPlanMode", REJECTED, failed=True, plan="Rewrite everything in Rust."),
        tool("WebFetch", f"{answer} {reason}"),
    )  # fmt: skip
    api.flush()
    assert [(each["role"], each["speaker"], each["text"]) for each in api.memories()[1:]] == [
        ("user", "user", "“Which broker?” RabbitMQ, because ops forbids Redis"),
        ("user", "user", "Never force-push in this repo."),
        ("assistant", "approved plan", plan),
    ]
    assert f"Approved plan: {plan}" in lines(api)
    assert plan in api.recall("What was the plan for the queue?")["block"]
    assert api.memories()[2]["standing"] == "own_words"


def test_another_agents_instructions_are_never_the_users_standing_words(api):
    api.capture({"role": "user", "name": "main agent", "content": "Never force-push in this repo."})
    api.flush()
    assert api.memories()[0]["standing"] is None


def test_a_command_whose_outcome_is_hidden_is_not_taken_to_have_worked(api):
    capture(
        api, "c", DAY,
        user(ASKED),
        run("cargo build 2>&1 | tail -20", "error: could not compile `pay`"),
        run("npx tsc --noEmit | head", "pay.ts(3,1): error TS2322: wrong type"),
        tool("Bash", "Running in the background", command="npm test", run_in_background=True),
        run("mytool" + " " * 100_000 + "x"),
        run("go vet ./... | tail", ""),
        run("git commit -q -F message", "[main 1a2b3c4] Retry payments"),
        agent(ENDED),
        user("ok thanks, stopping for today"),
        agent("Sounds good, see you tomorrow!"),
    )  # fmt: skip
    assert lines(api)[1:] == [
        f"Ended: {ENDED}",
        "Committed: Retry payments",
        "Still fails: `cargo build`",
        "Still fails: `npx tsc --noEmit`",
        "Worked: `go vet ./...`",
    ]


def test_namesakes_keep_the_folders_that_tell_them_apart(api):
    capture(api, "c", DAY, user(ASKED), edit("crates/api/src/lib.rs"), edit("crates/job/src/lib.rs"))
    assert "Changed: crates/api/src/lib.rs, crates/job/src/lib.rs" in lines(api)


def test_it_expires_with_a_quote_and_is_written_again_without_it(api, worked, monkeypatch):
    soon = timezone.now() + timedelta(hours=1)
    api.patch(f"memories/{api.memories()[1]['id']}", expires_at=soon)
    assert f"Ended: {ENDED}" in lines(api)
    monkeypatch.setattr(timezone, "now", lambda: soon + timedelta(hours=1))
    assert "three times" not in api.recall("", profile="opening")["block"]
    assert lines(api) == [f"Asked: {ASKED}", "Changed: pay/client.py", "Worked: `make test`"]


def test_spaces_take_turns_at_episodes_however_their_conversations_are_dated(api, monkeypatch):
    monkeypatch.setattr(jobs, "CONVERSATIONS_PER_ROUND", 2)
    for space, name, year in (("busy", "a", 2025), ("busy", "b", 2024), ("quiet", "c", 2020)):
        said = {"role": "user", "content": ASKED, "at": f"{year}-01-01T00:00:00Z"}
        api.post("capture", space=space, lane="chat", conversation=name, messages=[said])
    Conversation.objects.update(episode_due=timezone.now())
    jobs.write_episodes()
    assert [each.name for each in Conversation.objects.exclude(episode_due=None)] == ["b"]
