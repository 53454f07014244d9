import csv
import io
import random
import threading
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connections
from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.models import TurnReceipt
from memory.predicates.scope import covers
from memory.receipts.lanes import counts, rollup
from memory.receipts.lanes.report import report
from memory.receipts.retention import trim_receipts
from tests.console.turns import add_turns, roll_up_all
from tests.support.api import Api

TWO_HOURS = timedelta(hours=2)


def by_plain_sql(prefix, since):
    connection = connections[receipts_alias()]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT space, lane, memory_chars FROM turn_receipts WHERE created_at >= %s",
            [connection.ops.adapt_datetimefield_value(since)],
        )
        counted = {}
        for space, lane, memory_chars in cursor.fetchall():
            if covers(prefix, space):
                turns, empty = counted.get(lane, (0, 0))
                counted[lane] = (turns + 1, empty + (memory_chars == 0))
    return counted


def count_again():
    """The two statements that docs/receipts.md gives to an admin who has edited receipts."""
    with writing(receipts_alias()), connections[receipts_alias()].cursor() as cursor:
        cursor.execute("DELETE FROM lane_hours")
        cursor.execute("UPDATE turn_receipts SET counted = false")


def in_a_thread(work):
    def run():
        work()
        connections.close_all()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_real_recalls_are_counted_worst_first_with_their_causes(api):
    api.remember("The greenhouse fan is automatic.")
    api.recall("greenhouse fan", lane="chat")
    api.recall("greenhouse fan", lane="chat", budget=5)
    api.recall("greenhouse fan", lane="schedule", space="elsewhere")
    api.recall("greenhouse fan", lane="playground", trial=True)

    lanes = api.get("lanes")["lanes"]

    assert [[lane[key] for key in ("lane", "turns", "empty", "rate", "causes")] for lane in lanes] == [
        ["schedule", 1, 1, 1.0, {"unknown_space": 1}],
        ["chat", 2, 1, 0.5, {"cut_by_budget": 1}],
    ]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata"])
def test_figures_agree_with_plain_sql_before_during_and_after_the_roll_up(store, settings, zone):
    settings.TIME_ZONE = zone
    chance, now = random.Random(5), timezone.now()
    # Half of them lie within two hours of a window's edge.
    ages = [chance.choice((24, 168)) + chance.uniform(-2, 2) for _ in range(500)]
    ages += [chance.uniform(0, 800) for _ in range(500)]
    TurnReceipt.objects.bulk_create(
        TurnReceipt(
            space=chance.choice(("user", "user/1", "user/1/x", "users", "User/1")),
            lane=chance.choice("abc"),
            outcome="below_floor" if (empty := chance.random() < 0.4) else "packed",
            memory_chars=0 if empty else 90,
            created_at=now - timedelta(hours=age),
        )
        for age in chance.sample(ages, len(ages))
    )

    for step in (lambda: None, rollup.count_batch, roll_up_all, count_again, roll_up_all):
        step()
        for prefix, days in (("", 1), ("", 7), ("user", 30), ("user/1", 7), ("users", 1)):
            figures = report(prefix, days)
            counted = {lane.name: (lane.tally.turns, lane.tally.empty) for lane in figures.lanes}
            assert counted == by_plain_sql(prefix, figures.since)


def test_a_roll_up_in_the_middle_of_a_report_loses_no_turn(store, monkeypatch):
    add_turns("chat", 30, ago=TWO_HOURS)
    turns_of = counts.turns_of

    def after_a_roll_up(receipts):
        in_a_thread(roll_up_all).join()
        return turns_of(receipts)

    monkeypatch.setattr(counts, "turns_of", after_a_roll_up)

    assert report().total.turns == 30


def test_several_workers_count_each_turn_once(store):
    add_turns("chat", 5 * rollup.BATCH, ago=TWO_HOURS)

    for worker in [in_a_thread(roll_up_all) for _ in range(4)]:
        worker.join()

    assert report().total.turns == 5 * rollup.BATCH


def test_a_rewritten_receipt_is_counted_once_as_what_it_became(store):
    late = add_turns("chat", 3, ago=TWO_HOURS, duration_ms=10)[0]
    roll_up_all()

    with writing(receipts_alias()):
        rollup.take_out(TurnReceipt.objects.filter(id=late.id))
        TurnReceipt.objects.filter(id=late.id).update(outcome="unreachable", memory_chars=0)
    roll_up_all()

    assert (report().total.turns, report().total.causes) == (3, {"unreachable": 1})


def test_a_lane_whose_receipts_are_deleted_leaves_the_figures(store):
    add_turns("chat", 3, "error", ago=TWO_HOURS)
    roll_up_all()

    with writing(receipts_alias()):
        rollup.take_out(TurnReceipt.objects.all())
        TurnReceipt.objects.all().delete()

    assert report().lanes == []


def test_old_receipts_lose_their_detail_and_keep_their_counts(api, operator, options):
    api.remember("The greenhouse fan is automatic.")
    receipt = api.recall("greenhouse fan")["receipt"]
    TurnReceipt.objects.update(created_at=timezone.now() - timedelta(days=3))
    options(receipt_days=1)

    trim_receipts()

    assert api.get("lanes")["lanes"][0]["turns"] == 1
    page = operator.get(f"/receipts/{receipt}/").text
    assert "kept only its counts" in page
    assert "greenhouse" not in page


def test_days_follow_the_time_zone(store, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    midnight = (datetime.now(UTC) - timedelta(days=2)).replace(hour=18, minute=30)
    for minutes in (-10, 10, 20):
        add_turns("chat", 1, ago=timezone.now() - midnight - timedelta(minutes=minutes))
    roll_up_all()

    daily = report().lanes[0].daily

    before = date(midnight.year, midnight.month, midnight.day)
    assert {day: tally.turns for day, tally in daily.items()} == {before: 1, before + timedelta(days=1): 2}


def test_latency_is_within_a_twentieth_and_leaves_out_turns_that_never_arrived(store):
    for milliseconds in range(1, 101):
        add_turns("chat", 1, ago=milliseconds * TWO_HOURS / 4, duration_ms=milliseconds)
    add_turns("chat", 100, "unreachable")
    roll_up_all()

    total = report().total

    assert (total.median_ms, total.p95_ms) == (pytest.approx(50, rel=0.05), pytest.approx(95, rel=0.05))


def test_a_limited_token_sees_only_the_lanes_of_its_spaces(store):
    add_turns("chat", 2, space="user/1")
    add_turns("payroll", 2, space="users")
    limited = Api(prefix="user", read_only=True)

    assert [lane["lane"] for lane in limited.get("lanes")["lanes"]] == ["chat"]
    assert limited.call("GET", "lanes?space=users").status_code == 403


@pytest.mark.parametrize("query", ["days=0", "days=9999999999", "days=week", "space=a%00", "format=xml"])
def test_a_bad_window_is_refused_by_name(api, query):
    reply = api.call("GET", f"lanes?{query}")

    assert reply.status_code == 422
    assert reply.json()["error"]["message"].startswith(query.split("=")[0])


def test_csv_keeps_formulas_as_text(api, operator):
    names = ["=cmd()", "+1", "-1", "@SUM(A1)", " =1", 'a,"b"']
    for name in names:
        add_turns(name, 2, "timeout")

    for text in (api.call("GET", "lanes?format=csv").text, operator.get("/lanes/export.csv").text):
        rows = list(csv.DictReader(io.StringIO(text)))
        assert {row["lane"] for row in rows} == {"'=cmd()", "'+1", "'-1", "'@SUM(A1)", "' =1", 'a,"b"'}
        assert {(row["turns"], row["rate"], row["timeout"], row["error"]) for row in rows} == {
            ("2", "1.0", "2", "0")
        }
