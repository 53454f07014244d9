"""Real regressions, and what the watch calls them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from memory.db import writing
from memory.errors import Conflict, Invalid
from memory.graph.building import catch_up_spaces
from memory.health.findings import of_watches
from memory.index import vectors
from memory.models import Baseline, Space, TrialReceipt, TurnReceipt, WatchRun
from memory.recall import profiles
from memory.spaces import mark_changed
from memory.watch import baseline, journal, questions, switch, tuning
from memory.watch.questions import Wanted
from memory.watch.report import report
from memory.watch.results import results_of
from tests.watch.pottery import FACTS, marks, memory_with, run_now, store_notes


def test_runs_repeat_exactly_and_leave_no_receipt(armed):
    first, second = run_now(armed), run_now(armed)
    assert first.results == second.results
    assert journal.standing(armed).state == "holding"
    assert (first.embedder, first.numbers["budget"]) == ("Xenova/all-MiniLM-L6-v2", 2000)
    assert all(result.semantic for result in results_of(first).values())
    assert TurnReceipt.objects.count() == TrialReceipt.objects.count() == 0


@pytest.mark.sqlite
def test_a_slow_machine_is_no_regression(armed, monkeypatch):
    monkeypatch.setitem(profiles.PROFILES, "live", replace(profiles.LIVE, timeout=1e-9))
    assert run_now(armed).state == "holding"


@pytest.mark.sqlite
def test_a_smaller_budget_is_cut_by_budget_though_search_finds_everything(armed):
    switch.switch_on(armed.space, budget=120)
    run = run_now(armed)
    assert (run.retrieved, run.packed, run.state) == (4, 0, "regressed")
    assert set(marks(run)) == {"cut_by_budget"}
    assert report(armed).differences == ["budget 2000 → 120"]
    assert [finding.severity for finding in of_watches()] == ["problem"]


@pytest.mark.sqlite
def test_an_excerpt_without_the_words_is_not_found(space):
    filler = " ".join(f"Shelf {number} of the drying room holds greenware." for number in range(60))
    store_notes([f"The drying room is behind the shop. {filler} Zebra-4410 opens it."])
    questions.add(space, [Wanted("What is behind the shop?", text="Zebra-4410")])
    run = run_now(switch.switch_on(space, budget=400))
    assert marks(run) == ["left_out"]
    assert run.results[0]["block_chars"] > 0


@pytest.mark.sqlite
def test_the_blocks_own_wrapper_is_no_evidence(space):
    store_notes(["Past records of the bank account are in the attic."])
    questions.add(space, [Wanted("How hot is the gas kiln fired?", text="past records")])
    assert run_now(switch.switch_on(space, budget=260)).packed == 0


@pytest.mark.sqlite
def test_a_dossier_share_that_eats_the_block_is_cut_by_budget(store, monkeypatch):
    texts = [text.replace("he ", "he [[Anvil]] ", 1) for text, _, _ in FACTS[:3]]
    long_texts = [
        f"{text} This was agreed at the meeting in the spring, and has not changed since." for text in texts
    ]
    store_notes([*long_texts, "[[Anvil]] is a pottery studio.", "[[Anvil]] opened in 2011."])
    catch_up_spaces()
    space = Space.objects.get(name="s")
    questions.add(space, [Wanted(f"Anvil: {ask}", memory_with(words).id) for _, ask, words in FACTS[:3]])
    watch = switch.switch_on(space, "topic", 760)
    assert run_now(watch).packed == 3
    baseline.accept(watch, by="test")

    monkeypatch.setitem(profiles.PROFILES, "topic", replace(profiles.TOPIC, dossier_share=1.0))
    run = run_now(watch)
    assert (run.state, run.retrieved) == ("regressed", 3)
    assert marks(run).count("cut_by_budget") >= 2
    assert report(watch).differences == ["dossier share 0.2 → 1.0"]


@pytest.mark.sqlite
def test_a_flood_of_look_alikes_is_not_returned(armed):
    store_notes(f"How hot the gas kiln is fired is on sheet {number}." for number in range(40))
    store_notes(f"Who delivers the clay is on order {number}." for number in range(40))
    run = run_now(armed)
    assert marks(run) == ["not_returned", "not_returned", "found", "found"]
    assert run.state == "regressed"


@pytest.mark.sqlite
def test_a_question_that_nothing_is_near_is_search_empty(space):
    questions.add(space, [Wanted("Explain quantum chromodynamics", text="nine people")])
    (result,) = results_of(run_now(switch.watch_of(space))).values()
    assert (result.mark, result.cause) == ("search_empty", "below_floor")


@pytest.mark.sqlite
def test_a_missing_embedder_disarms_the_watch_and_cannot_be_a_baseline(armed, options, tmp_path):
    options(models_dir=tmp_path / "no-models")
    run = run_now(armed)
    assert (run.state, run.embedder) == ("not_armed", "")
    assert not any(result.semantic for result in results_of(run).values())
    with pytest.raises(Conflict, match="missing or substituted"):
        baseline.accept(armed, by="test", reason="It will do.")
    assert Baseline.objects.count() == 1


@pytest.mark.sqlite
def test_a_substituted_embedder_disarms_the_watch(armed, options, settings, tmp_path):
    name = "Xenova--all-MiniLM-L6-v2"
    (tmp_path / name).symlink_to(settings.HOLDFAST.models_dir / name)
    options(models_dir=tmp_path, embedder="multilingual")
    run = run_now(armed)
    assert (run.state, run.packed) == ("not_armed", 4)
    assert "stands in" in baseline.objection_to(run)


def test_memories_that_await_their_vectors_are_not_comparable(armed):
    ids = [memory_with(words).id for _, _, words in FACTS[:3]]
    with writing():
        vectors.drop(ids)
        mark_changed(armed.space_id, ids)
    run = run_now(armed)
    assert run.state == "not_armed"
    assert "not embedded" in baseline.objection_to(run)


@pytest.mark.sqlite
def test_a_worse_baseline_needs_a_reason(armed):
    switch.switch_on(armed.space, budget=120)
    run_now(armed)
    with pytest.raises(Invalid, match="loses 4 questions"):
        baseline.accept(armed, by="test", reason="  ")
    assert baseline.accept(armed, by="test", reason="The prompt is full.").reason == "The prompt is full."


@pytest.mark.sqlite
def test_a_trial_budget_neither_changes_the_state_nor_becomes_the_baseline(armed):
    trial = run_now(armed, budget=120)
    assert (trial.state, journal.standing(armed).state) == ("regressed", "holding")
    with pytest.raises(Conflict, match="another budget"):
        baseline.accept(armed, trial.id, by="test", reason="Why not.")


@pytest.mark.sqlite
def test_each_profile_has_its_own_baseline(armed):
    assert run_now(armed, profile_name="answer").state == "not_armed"
    assert journal.standing(armed).state == "holding"


def test_a_watch_that_stopped_running_is_not_green(armed):
    WatchRun.objects.update(at=timezone.now() - timedelta(days=2))
    assert "has not run since" in journal.standing(armed).sentence


@pytest.mark.sqlite
def test_the_curve_agrees_with_runs_at_those_budgets(watch):
    (curve,) = tuning.curves(watch, ["live"], [4000, 120, 400])
    assert [(point.budget, point.packed) for point in curve.points] == [(120, 0), (400, 4), (4000, 4)]
    assert curve.best.budget == 400
    assert not WatchRun.objects.exists()
    for point in curve.points:
        run = run_now(watch, budget=point.budget)
        assert sum(result["block_chars"] for result in run.results) // 4 == point.mean_chars
