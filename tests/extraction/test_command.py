import json

import pytest
from typer.testing import CliRunner

from holdfast.cli import brief, doctor
from holdfast.cli.extract import app
from memory.extraction import ledger
from memory.extraction.scoring import load_examples
from memory.llm.health import model_health
from memory.models import Memory
from tests.support.anthropic_standin import change, fails, says
from tests.support.extraction_steps import answer, flush, say, windows, work

pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_the_operator_sees_the_size_of_the_history_before_starting_it(run, standin):
    say("The fair was wet.", bulk=True)
    work()
    assert "History: 1 conversation, 1 message, 17 characters." in run("history").output
    work()
    assert standin.requests == []
    assert json.loads(run("history", "--space", "home", "--start", "--json").output)["asked"] == 1
    work()
    assert windows(standin) == [["The fair was wet."]]
    missing = run("history", "--space", "nowhere")
    assert (missing.exit_code, missing.output) == (2, "Error: There is no space 'nowhere'.\n")


def test_status_shows_what_is_parked_and_skip_passes_it(run, standin, get):
    standin.default = says("", "refusal")
    say("The van is blue.")
    flush()
    assert "“talk” in home. Message 1 failed 4 times." in run("status").output
    assert get("extraction").json()["ledger"]["parked"] == 1
    assert get("extraction", prefix="home").status_code == 403
    (parked,) = json.loads(run("status", "--json").output)["parked"]
    assert [run("skip", parked["id"]).exit_code for _ in range(2)] == [0, 2]


@pytest.mark.parametrize(("command", "arguments"), [(app, ["status"]), (brief.app, []), (doctor.app, [])])
@pytest.mark.sqlite
def test_a_shell_that_names_no_model_is_told_of_the_servers(standin, options, command, arguments):
    standin.default = fails(401, "authentication_error", "invalid x-api-key")
    ledger.note_start()
    say("The van is blue.")
    flush()
    options(model="")
    assert "needs a person: bad key" in CliRunner().invoke(command, arguments).output


@pytest.mark.sqlite
def test_a_score_counts_what_was_found_and_what_is_junk(run, standin, tmp_path):
    example = {
        "name": "van",
        "at": "2026-03-10T09:00Z",
        "memories": {"4": "The van is white.", "5": "The shed is locked."},
        "messages": [["user", "I painted the van blue yesterday."]],
        "expected": [{"matches": ["van", "BLUE"], "ends": 4, "date": "2026-03-09"}, {"matches": ["paint"]}],
        "forbidden": ["yesterday"],
    }
    path = tmp_path / "set.jsonl"
    path.write_text(f"{json.dumps(example)}\n" * 2)
    standin.script(
        answer(
            change("The van is blue.", [1], "revise", memory_id=4, date="2026-03-09"),
            change("It was painted yesterday.", [1]),
            change("", [1], "retire", memory_id=5),
            change("Invented.", [7]),
        ),
        says("No JSON here."),
    )
    score = json.loads(run("score", path, "--json").output)
    del score["model"], score["examples"]
    assert score == {
        "expected": 4,
        "found": 1,
        "proposed": 4,
        "unlabelled": 1,
        "junk": 1,
        "wrongly_ended": 1,
        "refused": 1,
        "unusable_answers": 1,
    }
    assert not Memory.objects.exists()


@pytest.mark.sqlite
def test_a_model_that_keeps_nothing_finds_nothing_in_the_shipped_set(run, standin):
    standin.default = answer()
    score = json.loads(run("score", "--json").output)
    assert (score["found"], score["junk"], len(standin.requests)) == (0, 0, len(load_examples()))
    assert score["expected"] > 20


@pytest.mark.sqlite
def test_a_limit_or_a_broken_set_gives_no_score(run, standin, tmp_path):
    standin.script(fails(429, "rate_limit_error", "Slow down."))
    limited = run("score")
    assert (limited.exit_code, limited.output) == (2, "Error: No score (rate_limit): Slow down.\n")
    # The shell's key and model need not be the server's, whose work goes on.
    assert model_health().headline == "not called yet"
    (tmp_path / "set.jsonl").write_text('\n{"name": "no date"}')
    assert run("score", tmp_path / "set.jsonl").output == "Error: set.jsonl, line 2: at: Field required\n"
