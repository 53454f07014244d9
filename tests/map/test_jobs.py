import json
import sys
from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F
from django.utils import timezone

from memory import leases
from memory.flush import flush
from memory.graph.building import catch_up_spaces
from memory.index import backlog
from memory.intake import erasure
from memory.intake.capture import Incoming, capture
from memory.intake.jobs import flush_inboxes
from memory.map import jobs, layout, placing, store
from memory.map.listing import RegionNames
from memory.models import GraphProgress, Memory, PointBatch, Space, SpaceMap
from memory.purge import purge_round
from tests.map.material import DATABASE, GARDEN, MUSIC, NOTES
from tests.support import work

LATE = "Strawberries and tomatoes ripen early in the greenhouse."


def places(space):
    texts = dict(Memory.objects.values_list("id", "text"))
    return {texts[point["id"]]: tuple(point["position"]) for point in store.read(space).points}


def nearest_to(text, space, *, besides=None):
    """`besides` is another latecomer, which may land anywhere among the notes."""
    known = places(space)
    spot = known.pop(text)
    return min(known.keys() - {besides}, key=lambda other: np.hypot(*np.subtract(known[other], spot)))


def stored_names():
    return json.dumps(list(SpaceMap.objects.values_list("regions", flat=True))).lower()


def make_due():
    SpaceMap.objects.update(due_at=timezone.now(), rests_until=timezone.now())


def run_here(work, size):
    return jobs._run_here(work)


def test_the_job_maps_a_space_and_names_its_subjects(mapped):
    assert set(places(mapped)) == set(NOTES)
    assert all(nearest_to(subject[0], mapped) in subject for subject in (GARDEN, DATABASE, MUSIC))
    names = " ".join(topic.name for topic in RegionNames(mapped).topics()).lower()
    assert all(word in names for word in ("greenhouse", "database", "orchestra"))


def test_a_new_memory_is_placed_with_its_like_and_nothing_else_moves(mapped, fill):
    before = places(mapped)
    fill([LATE])
    jobs.lay_out()
    after = places(mapped)
    assert nearest_to(LATE, mapped) in GARDEN
    assert {text: after[text] for text in before} == before


def test_much_change_owes_a_fresh_layout_soon_and_a_little_only_tomorrow(fill):
    fill(GARDEN)
    jobs.lay_out()
    fill([LATE])
    jobs.lay_out()
    assert SpaceMap.objects.get().due_at > timezone.now() + timedelta(hours=23)
    space = fill(MUSIC)
    jobs.lay_out()
    assert SpaceMap.objects.get().due_at < timezone.now() + timedelta(minutes=5)
    make_due()
    jobs.lay_out()
    assert (SpaceMap.objects.get().layout, SpaceMap.objects.get().due_at) == (2, None)
    assert any("orchestra" in topic.name.lower() for topic in RegionNames(space).topics())


def test_an_idle_round_is_one_query_however_many_spaces_there_are(mapped, django_assert_num_queries):
    spaces = Space.objects.bulk_create(Space(name=f"user/{number}", generation=3) for number in range(500))
    basis = layout.wanted_basis()
    SpaceMap.objects.bulk_create(
        SpaceMap(space=space, generation=3, layout=1, basis=basis) for space in spaces
    )
    with django_assert_num_queries(1):
        assert jobs.lay_out() is False


def test_without_a_model_the_map_goes_by_words_and_is_redrawn_when_one_arrives(
    fill, options, settings, tmp_path
):
    models = settings.HOLDFAST.models_dir
    options(models_dir=tmp_path / "none")
    fill(NOTES)
    jobs.lay_out()
    space = fill([LATE])
    jobs.lay_out()
    assert SpaceMap.objects.get().basis == ""
    assert nearest_to(LATE, space) in GARDEN
    assert nearest_to(MUSIC[0], space) in MUSIC

    options(models_dir=models)
    make_due()
    jobs.lay_out()
    assert SpaceMap.objects.get().layout == 1, "it must wait for the vectors"
    while backlog.embed_backlog():
        pass
    make_due()
    jobs.lay_out()
    assert SpaceMap.objects.get().basis == layout.wanted_basis() != ""


def test_beyond_the_busiest_spaces_a_map_is_drawn_when_its_page_is_opened(fill, console, monkeypatch):
    monkeypatch.setattr(jobs, "DRAWN_UNASKED", 1)
    quiet = fill(MUSIC[:2], space="quiet")
    fill(GARDEN[:1], space="busy")
    busy = fill(GARDEN[1:2], space="busy")
    jobs.lay_out()
    assert (len(places(busy)), len(places(quiet))) == (2, 0)

    console.get("/map/", {"space": "quiet"})
    jobs.lay_out()
    assert len(places(quiet)) == 2


def test_a_fresh_layout_waits_for_the_end_of_an_import(mapped, api, monkeypatch):
    monkeypatch.setattr(jobs, "_FLOOD", 2)
    api.capture(LATE, "The spare key is under the blue pot.")
    make_due()
    jobs.lay_out()
    assert SpaceMap.objects.get().layout == 1

    api.flush()
    make_due()
    jobs.lay_out()
    assert SpaceMap.objects.get().layout == 2


def test_an_import_reaches_the_graph_after_its_words_and_the_map_after_its_vectors(mapped, monkeypatch):
    monkeypatch.setattr(jobs, "_FLOOD", 2)
    told = ["The drills are in the shed.", LATE]
    capture("s", "old", [Incoming("user", text) for text in told], lane="import", bulk=True)
    catch_up_spaces()
    assert not GraphProgress.objects.exists()

    flush_inboxes()
    catch_up_spaces()
    jobs.lay_out()
    assert GraphProgress.objects.get().generation == Space.objects.get().generation
    assert set(places(mapped)) == set(NOTES)

    flush("s", wait=True, timeout=120)
    jobs.lay_out()
    assert nearest_to(LATE, mapped, besides=told[0]) in GARDEN


def test_a_memory_waits_for_its_vector_and_is_placed_without_the_layouts_libraries(mapped, fill, monkeypatch):
    for name in [name for name in sys.modules if name.startswith(("scipy", "sklearn"))]:
        monkeypatch.setitem(sys.modules, name, None)
    fill([earlier := "The drills are in the shed."])
    capture("s", "old", [Incoming("user", LATE)], lane="import", bulk=True)
    flush_inboxes()
    jobs.lay_out()
    assert set(places(mapped)) == {*NOTES, earlier}
    assert jobs.lay_out() is False

    flush("s", wait=True, timeout=120)
    jobs.lay_out()
    assert nearest_to(LATE, mapped, besides=earlier) in GARDEN


def test_the_wait_for_a_vector_holds_up_no_other_space_and_has_an_end(mapped, fill, monkeypatch):
    other = fill(MUSIC, space="other")
    jobs.lay_out()
    fill([LATE], space="other")
    capture("s", "old", [Incoming("user", LATE)], lane="import", bulk=True)
    flush_inboxes()
    for name in [name for name in sys.modules if name.startswith("sklearn")]:
        monkeypatch.setitem(sys.modules, name, None)  # Placing by words does without it too.
    monkeypatch.setattr(jobs, "_SPACES_AT_ONCE", 1)
    jobs.lay_out()
    jobs.lay_out()
    assert (LATE in places(other), LATE in places(mapped)) == (True, False)

    Memory.objects.update(recorded_at=F("recorded_at") - timedelta(minutes=2))
    jobs.lay_out()
    assert nearest_to(LATE, mapped) in GARDEN


def test_what_an_erasure_leaves_of_an_old_quote_waits_for_its_vector_too(mapped, api):
    secret = "The code of the side gate is heron four."
    api.capture(f"{secret} {LATE}")
    api.flush()
    jobs.lay_out()
    Memory.objects.update(recorded_at=F("recorded_at") - timedelta(days=2))
    api.delete(f"memories/{api.remember(secret)['id']}?erase=true")
    rest = Memory.objects.get(text__contains=LATE).text
    jobs.lay_out()
    assert rest not in places(mapped)

    api.flush()
    jobs.lay_out()
    assert nearest_to(rest, mapped) in GARDEN


def test_an_episode_is_on_the_map(mapped, api):
    work.capture(
        api,
        "c",
        "2026-03-02T10:00:00Z",
        work.user("Add a retry."),
        work.edit("pay.py"),
        work.agent("It retries."),
    )
    (episode,) = work.episodes(api)
    jobs.lay_out()
    assert episode["text"] in places(mapped)


def test_a_deleted_map_is_built_again(mapped):
    store.discard(mapped.id)
    jobs.lay_out()
    assert set(places(mapped)) == set(NOTES)


def test_a_space_that_another_worker_is_laying_out_is_left_alone(fill):
    space = fill(GARDEN)
    with leases.lease(f"map:{space.id}", 60):
        jobs.lay_out()
    assert not places(space)


def test_two_workers_placing_the_same_memory_place_it_once(mapped, fill, monkeypatch):
    space, locate = fill([LATE]), placing.locate

    def overtaken(*arguments):
        monkeypatch.setattr(placing, "locate", locate)
        placing.catch_up(space)
        return locate(*arguments)

    monkeypatch.setattr(placing, "locate", overtaken)
    placing.catch_up(space)
    assert len(store.read(space).points) == len(NOTES) + 1


def test_a_backlog_is_placed_in_batches_and_none_is_skipped(mapped, api, monkeypatch):
    monkeypatch.setattr(placing, "_CHANGES_AT_ONCE", 2)
    monkeypatch.setattr(jobs, "_ROUND_SECONDS", 0.05)
    for batch in range(3):
        api.capture(
            *(f"Crate {batch}{number} is on the top shelf." for number in range(3)), conversation=f"c{batch}"
        )
        api.flush()
    mapped.refresh_from_db()
    assert placing.catch_up(mapped) is True
    while placing.catch_up(mapped):
        pass
    assert len(places(mapped)) == len(NOTES) + 9


def test_new_memories_are_placed_while_a_large_layout_runs_and_none_is_lost(mapped, fill, monkeypatch):
    small, run_in_subprocess = fill(GARDEN, space="small"), jobs.run_in_subprocess
    jobs.lay_out()
    during = {}

    def watched(work, meanwhile):
        fill([LATE])
        fill([LATE], space="small")
        result = run_in_subprocess(work, meanwhile)
        during.update(places(small))
        return result

    monkeypatch.setattr(jobs, "MOST_IN_PROCESS", 20)
    monkeypatch.setattr(jobs, "run_in_subprocess", watched)
    SpaceMap.objects.filter(space=mapped).update(due_at=timezone.now())
    jobs.lay_out()
    assert LATE in during
    assert SpaceMap.objects.get(space=mapped).layout == 2
    assert set(places(mapped)) == {*NOTES, LATE}


def test_a_space_whose_layout_fails_does_not_hold_up_the_others(fill, monkeypatch):
    fill(GARDEN, space="a")
    fill(MUSIC[:3], space="a")
    healthy, survey = fill(MUSIC[:3], space="b"), layout.compute_layout

    def failing(ground):
        if len(ground.ids) > 3:
            raise MemoryError
        return survey(ground)

    monkeypatch.setattr(layout, "compute_layout", failing)
    with pytest.raises(MemoryError):
        jobs.lay_out()
    jobs.lay_out()
    assert len(places(healthy)) == 3


def test_a_retired_memory_keeps_a_place_but_names_nothing(mapped, api):
    for memory in Memory.objects.filter(text__in=MUSIC):
        api.delete(f"memories/{memory.id}")
    jobs.lay_out()
    assert "orchestra" not in stored_names()
    make_due()
    jobs.lay_out()
    assert set(places(mapped)) == set(NOTES)


def erase(texts):
    for memory in Memory.objects.filter(text__in=texts):
        erasure.erase_memory(memory, "test")


def purge():
    while purge_round():
        pass


def test_erased_words_leave_the_names_at_once_and_the_tables_with_the_purge(mapped):
    before = places(mapped)
    erase(MUSIC)
    assert "orchestra" in stored_names()
    assert not any("orchestra" in topic.name.lower() for topic in RegionNames(mapped).topics())
    purge_round()
    assert "orchestra" not in stored_names()
    assert places(mapped) == {text: before[text] for text in GARDEN + DATABASE}


def test_a_region_is_named_again_from_what_is_left_after_an_erasure(mapped, monkeypatch):
    before = places(mapped)
    witnesses = [witness for region in RegionNames(mapped).regions for _, witness in region.phrases]
    erase(Memory.objects.filter(id__in=witnesses).values_list("text", flat=True))
    purge_round()
    assert "database" not in stored_names()
    monkeypatch.setattr(placing, "_SOON", timedelta(hours=1))
    jobs.lay_out()
    assert "database" in stored_names()
    assert places(mapped).items() <= before.items()


def test_a_layout_that_was_under_way_does_not_bring_purged_words_back(mapped):
    def overtaken(work, size):
        result = run_here(work, size)
        erase(MUSIC)
        purge_round()
        return result

    layout.lay_out(mapped, overtaken)
    assert "orchestra" not in stored_names()
    jobs.lay_out()
    assert set(places(mapped)) == set(GARDEN + DATABASE)


def test_erasing_a_space_erases_its_map(mapped):
    erasure.erase_space(mapped)
    purge_round()
    jobs.lay_out()
    assert not SpaceMap.objects.exists()
    assert not PointBatch.objects.exists()


def test_a_space_that_was_emptied_gets_a_map_again(fill):
    fill(GARDEN[:2])
    jobs.lay_out()
    erase(GARDEN)
    purge_round()
    jobs.lay_out()
    space = fill([LATE])
    jobs.lay_out()
    assert list(places(space)) == [LATE]
