"""The doctor finds and redacts what an earlier release stored."""

import json

import pytest

from memory.graph import building
from memory.index import snapshots
from memory.intake.drafts import Draft
from memory.intake.remember import remember
from memory.models import Memory, Message, Space
from memory.predicates import redaction
from tests.exchange.importing import bring, exported
from tests.support.traces import places_with

SECRET = "Marmot" + "5521x"
SAID = f"The staging password is: {SECRET}"
KEPT = "The staging password is: [redacted]"


@pytest.fixture
def unredacted():
    """Stores secrets as they come, until it is called."""
    patch = pytest.MonkeyPatch()
    patch.setattr(redaction, "_secret_spans", lambda text, **options: [])
    patch.setattr(redaction, "is_secret_field", lambda *arguments, **options: False)
    yield patch.undo
    patch.undo()


def found(cli, *options):
    checks = json.loads(cli("doctor", "--json", *options).stdout)["checks"]
    return next(check for check in checks if check["name"] == "secrets")["findings"]


def test_the_doctor_finds_stored_secrets_and_takes_them_out_only_when_asked(api, cli, settings, unredacted):
    call = {"type": "tool_use", "id": "t", "name": "sh", "input": {"command": f"login --password {SECRET}"}}
    api.capture(SAID, {"role": "assistant", "content": [call]}, "The ladder is in the garage.")
    api.capture({"role": "tool", "content": SAID}, conversation="tools", metadata={"password": SECRET})
    cited = (Message.objects.get(position=0, role="user").id,)
    remember(
        "s", Draft(f"Ana signs in to [[Staging]] with {SECRET}", kind="fact", message_ids=cited), lane="chat"
    )
    api.remember(f"Пароль: {SECRET}")
    api.flush()
    building.catch_up_spaces()
    snapshots.fold(Space.objects.get())
    api.remember(f"密码：{SECRET}", wait=False)
    api.recall(SAID)
    api.recall(SAID, space="unknown")
    unredacted()

    here, elsewhere = found(cli)
    assert "1 inbox entry, 3 messages, 1 refusal, 3 memories, 1 query" in here["sentence"]
    assert KEPT in here["sentence"] and SECRET not in here["sentence"]
    assert elsewhere["space"] == "unknown"
    assert SAID in api.texts()

    assert "Redacted" in cli("doctor", "--redact").stdout
    assert places_with(SECRET, settings.HOLDFAST.home) == []
    assert found(cli) == []
    api.flush()
    assert sorted(api.texts()) == [
        "Ana signs in to [[Staging]] with [redacted]",
        "The ladder is in the garage.",
        KEPT,
        "Пароль: [redacted]",
        "密码：[redacted]",
    ]
    assert KEPT in api.recall("what is the staging password?")["block"]


def test_a_redacted_memory_keeps_its_slot_pin_and_history(api, cli, keyword_only, unredacted, tmp_path):
    api.remember(f"The old password is: {SECRET}", slot="login", pinned=True)
    api.remember(SAID, slot="login")
    unredacted()
    cli("doctor", "--redact")

    current, earlier = (Memory.objects.get(state=state) for state in ("current", "revised"))
    assert (current.text, current.slot, current.pinned) == (KEPT, "login", True)
    assert (earlier.text, earlier.replaced_by) == ("The old password is: [redacted]", current)
    assert [event.action for event in current.events.order_by("id")] == ["stored", "edited"]
    assert current.sources.count() == 1
    (tmp_path / "s.jsonl").write_bytes(exported(api))
    bring(api, tmp_path / "s.jsonl", "copy")
    assert api.texts("copy") == [KEPT]


def test_a_redacted_message_is_known_when_it_is_sent_again(api, cli, keyword_only, unredacted):
    api.capture(SAID, "The ladder is in the garage.")
    unredacted()
    cli("doctor", "--redact")
    api.capture(SAID, "The ladder is in the garage.", "The drill is in the shed.")
    api.flush()
    assert api.texts() == [KEPT, "The ladder is in the garage.", "The drill is in the shed."]


def test_a_look_that_was_switched_off_says_so(store, cli):
    assert "skipped  secrets" in cli("doctor", "--no-secrets").stdout
