from datetime import timedelta

import pytest

from memory.health.findings import of_lanes
from memory.intake.capture import Incoming, capture
from memory.predicates.starvation import Chances, is_starved
from memory.receipts.lanes.report import mute, report, unmute
from tests.console.turns import add_turns, roll_up_all

HEALTHY = Chances(turns=300, missed=30)
AN_HOUR = timedelta(hours=1)


def standings(**window):
    figures = report(**window)
    return {lane.name: lane.standing for lane in (*figures.lanes, *figures.silent)}


@pytest.mark.parametrize(
    ("lane", "others", "starved"),
    [
        (Chances(140, 140), HEALTHY, True),
        (Chances(140, 140), Chances(), True),
        (Chances(10, 10), HEALTHY, True),
        (Chances(200, 130), HEALTHY, True),
        (Chances(2, 1), HEALTHY, False),
        (Chances(9, 9), HEALTHY, False),
        (Chances(10, 7), HEALTHY, False),
        (Chances(1000, 450), HEALTHY, False),
        (Chances(200, 150), Chances(300, 195), False),
        (Chances(12, 12), Chances(1, 0), False),
        (Chances(), HEALTHY, False),
    ],
)
def test_starved_means_surely_mostly_and_far_more_than_the_others(lane, others, starved):
    assert is_starved(lane, others) is starved


def test_a_lane_that_asks_the_wrong_space_is_starved_and_told_which(api):
    api.remember("The greenhouse fan is automatic.", space="garden")
    for _ in range(14):
        api.recall("greenhouse fan", space="garden", lane="chat")
        api.recall("greenhouse fan", space="gardens", lane="schedule")

    [lane] = report().troubled

    assert lane.sentence == "Lane “schedule” got no memory on 14 of 14 turns; other lanes miss 0%."
    assert "“gardens”" in lane.advice


@pytest.mark.parametrize("rolled_up", [False, True])
def test_first_contacts_do_not_starve_a_lane(store, rolled_up):
    add_turns("chat", 50)
    for user in range(30):
        add_turns("signup", 3, "unknown_space", space=f"user/{user}", ago=2 * AN_HOUR)
    if rolled_up:
        roll_up_all()

    signup = report().lanes[0]

    assert (signup.name, signup.tally.rate, signup.tally.first_contacts) == ("signup", 1, 90)
    assert report().troubled == []


def test_memory_already_given_does_not_starve_a_lane(store):
    add_turns("chat", 50)
    add_turns("ide", 12, ago=AN_HOUR)
    add_turns("ide", 140, "already_given")

    assert standings()["ide"] == "fed"


def test_a_busy_starved_lane_does_not_hide_a_second_one(store):
    add_turns("chat", 30)
    add_turns("schedule", 600, "error")
    add_turns("email", 8)  # Or it would be starved whatever the others get.
    add_turns("email", 40, "below_floor")
    add_turns("email", 1)

    assert standings() == {"chat": "fed", "schedule": "starved", "email": "starved"}


def test_a_lane_is_not_its_own_yardstick(store):
    add_turns("chat", 20)
    add_turns("email", 100, ago=AN_HOUR)
    add_turns("email", 400, "below_floor")

    assert standings()["email"] == "starved"


def test_a_mended_lane_raises_no_finding_though_its_window_still_shows_the_gap(store):
    add_turns("chat", 50)
    add_turns("schedule", 140, "timeout", ago=2 * AN_HOUR)
    add_turns("schedule", 9, ago=AN_HOUR)
    assert standings()["schedule"] == "starved"

    add_turns("schedule", 1)

    assert standings()["schedule"] == "recovered"
    assert report().troubled == []


def test_a_muted_lane_is_counted_and_raises_no_finding(store):
    add_turns("schedule", 140, "below_floor")

    mute("schedule")
    mute("schedule")
    assert (report().troubled, report().lanes[0].tally.empty) == ([], 140)

    unmute("schedule")
    assert [lane.name for lane in report().troubled] == ["schedule"]


def test_a_lane_that_captures_live_turns_and_never_asks_is_silent(api):
    said = [f"Crate {number} is on shelf {number}." for number in range(10)]
    api.capture(*said, lane="voice", conversation="a")
    api.capture(*said, lane="chat", conversation="b")
    api.capture(*said[:2], lane="email", conversation="c")
    capture("s", "d", [Incoming(role="user", content=text) for text in said], lane="import", bulk=True)
    api.recall("crates", lane="chat")

    assert [(lane.name, lane.live_messages) for lane in report().troubled] == [("voice", 10)]
    assert report("elsewhere").silent == []

    api.recall("crates", lane="voice")
    assert report().silent == []


@pytest.mark.parametrize(
    ("past", "cause", "severity"),
    [(0, "below_floor", "warning"), (2000, "below_floor", "warning"), (2000, "timeout", "problem")],
)
def test_case_69_a_lane_that_stops_getting_memory_is_a_finding_after_ten_turns(store, past, cause, severity):
    add_turns("chat", past, ago=2 * AN_HOUR)
    add_turns("chat", 9, cause, ago=AN_HOUR)
    assert list(of_lanes()) == []

    add_turns("chat", 1, cause, ago=AN_HOUR / 2)
    add_turns("chat", 40, "already_given")

    [finding] = of_lanes()
    assert (finding.severity, standings()["chat"]) == (severity, "starved")
    assert not past or "on 10 of its last 10 turns; before that it missed 0%" in finding.sentence


def test_case_69_a_stray_success_does_not_hide_an_outage(store):
    add_turns("chat", 1000, ago=AN_HOUR)
    for minutes in (10, 0):
        add_turns("chat", 8, "error", ago=timedelta(minutes=minutes + 1))
        add_turns("chat", 1, ago=timedelta(minutes=minutes))
    assert "on 16 of its last 18 turns" in report().troubled[0].sentence

    add_turns("chat", 10, ago=-AN_HOUR)
    assert standings()["chat"] == "fed"


def test_a_lane_that_often_needs_no_memory_may_have_a_run_of_such_turns(store):
    add_turns("chat", 300, "below_floor", ago=3 * AN_HOUR)
    add_turns("chat", 200, ago=AN_HOUR)
    add_turns("chat", 12, "below_floor")
    assert standings()["chat"] == "fed"


def test_case_71_advice_names_the_space_that_its_cause_is_about(api):
    api.remember("The greenhouse fan is automatic.", space="garden")
    add_turns("chat", 25, "unknown_space", space="gardens", ago=AN_HOUR)
    add_turns("chat", 1, "below_floor", space="garden")
    assert "“gardens”, which nothing was written to" in report().troubled[0].advice

    api.remember("The ferns need water on Sundays.", space="gardens")
    assert "“gardens” before that held any memory" in report().troubled[0].advice


def test_case_71_an_opening_on_quotes_does_not_call_the_space_empty(api):
    api.capture("The boiler was serviced on Friday morning.")
    api.flush()
    outcomes = {api.post("recall", space="s", lane="start", profile="opening")["outcome"] for _ in range(10)}
    assert outcomes == {"only_quotes"}
    assert "gives no ordinary quotes" in report().troubled[0].advice
