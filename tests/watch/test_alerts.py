import logging
import socket
from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from memory.health import alerts, webhook
from memory.health.alerts import send_alerts
from memory.health.finding import Finding, Severity
from memory.health.findings import of_webhook
from memory.jobs import record_heartbeat
from memory.models import Alert, AlertMessage, JobRun
from memory.outcomes import Done, Failed
from memory.watch import journal, switch

TROUBLE = Finding("ceiling", Severity.WARNING, "It is at 81%.", "Raise it.", "/pipeline/", "s")


def tick(*findings):
    alerts.follow(findings)
    while webhook.deliver_next():
        pass


def let_the_wait_pass():
    AlertMessage.objects.update(due_at=timezone.now())


def test_a_regression_sends_one_message_and_its_end_another(armed, receiver):
    for budget in (120, 2000):
        switch.switch_on(armed.space, budget=budget)
        journal.run_watches()
        for _ in range(3):
            send_alerts()
    assert receiver.events() == ["opened", "resolved"]
    assert "Recall got worse in “s”. 4 of 4" in receiver.bodies[0]["text"]
    assert Alert.objects.get().resolved_at


def test_new_figures_are_no_news_but_a_new_severity_is(receiver):
    tick(TROUBLE)
    tick(replace(TROUBLE, sentence="It is at 90%."))
    assert Alert.objects.get().sentence == "It is at 90%."
    tick(replace(TROUBLE, severity=Severity.PROBLEM))
    assert receiver.events() == ["opened", "changed"]


def test_a_restart_after_a_night_off_is_no_alert(receiver):
    for job in ("flush", "alerts"):
        record_heartbeat(job, every=60, seconds=0.1)
    JobRun.objects.update(finished_at=timezone.now() - timedelta(hours=9))
    send_alerts()
    assert receiver.events() == []
    record_heartbeat("alerts", every=60, seconds=0.1)
    send_alerts()
    assert [body["key"] for body in receiver.bodies] == ["jobs"]


def test_a_note_opens_no_alert(receiver):
    tick(replace(TROUBLE, severity=Severity.NOTE))
    assert not Alert.objects.exists()


def test_a_finding_that_comes_and_goes_falls_silent_until_it_is_calm(receiver):
    for _ in range(5):
        tick(TROUBLE)
        tick()
    assert receiver.events() == ["opened", "resolved", "opened"]
    Alert.objects.update(gone_since=timezone.now() - alerts.CALM)
    tick()
    assert receiver.events()[3:] == ["resolved"]


def test_a_severity_that_goes_up_and_down_falls_silent(receiver):
    for _ in range(5):
        tick(TROUBLE)
        tick(replace(TROUBLE, severity=Severity.PROBLEM))
    assert receiver.events() == ["opened", "changed", "changed", "changed"]


def test_messages_wait_for_a_failing_webhook_and_arrive_in_order(receiver):
    receiver.statuses = [503]
    tick(TROUBLE)
    tick()
    assert receiver.events() == []
    (finding,) = of_webhook()
    assert "HTTP 503" in finding.sentence
    assert "quince" not in str(finding)
    let_the_wait_pass()
    tick(finding)
    assert receiver.events() == ["opened", "resolved"]


def test_a_message_that_is_always_refused_stops_holding_up_the_others(receiver):
    receiver.statuses = [400] * webhook.TRIES_OF_A_REFUSED_MESSAGE
    for _ in range(webhook.TRIES_OF_A_REFUSED_MESSAGE):
        let_the_wait_pass()
        tick(TROUBLE, replace(TROUBLE, key="other"))
    assert [body["key"] for body in receiver.bodies] == ["other"]


def test_a_redirect_is_no_delivery(receiver):
    receiver.statuses = [302]
    tick(TROUBLE)
    assert AlertMessage.objects.get().error == "HTTP 302"


def test_a_failure_is_named_and_the_address_is_not(options, monkeypatch, caplog):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 0.2)
    caplog.set_level(logging.DEBUG)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        options(webhook_url=f"http://ann:quince@127.0.0.1:{silent.getsockname()[1]}/quince")
        assert webhook.send_test() == Failed("ConnectionRefusedError")
        silent.listen()
        assert webhook.send_test() == Failed("TimeoutError")
    assert "quince" not in caplog.text


def test_a_delivery_logs_no_address(receiver, caplog):
    caplog.set_level(logging.DEBUG)
    assert webhook.send_test() == Done()
    assert "quince" not in caplog.text


def test_the_schemes_own_proxy_is_used_and_no_other(receiver, options, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("all_proxy", f"socks5://{nowhere}")
        monkeypatch.setenv("http_proxy", nowhere)
        assert webhook.send_test() == Done()
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{receiver.server_port}")
        options(webhook_url=f"http://{nowhere}/")
        assert webhook.send_test() == Done()


def test_a_webhook_that_is_set_later_hears_of_what_is_open(receiver, options):
    url = settings.HOLDFAST.webhook_url
    options(webhook_url="")
    tick(TROUBLE, replace(TROUBLE, key="brief-trouble"))
    tick(TROUBLE)
    options(webhook_url=url.replace("//", "//ann:p%40ss@"))
    tick(TROUBLE)
    assert [(body["event"], body["key"]) for body in receiver.bodies] == [("opened", "ceiling")]
    assert receiver.authorization == "Basic YW5uOnBAc3M="


def test_a_webhook_that_is_taken_away_leaves_no_finding(receiver, options):
    receiver.statuses = [503]
    tick(TROUBLE)
    options(webhook_url="")
    assert len(list(of_webhook())) == 1  # As a shell without the server's settings sees it.
    tick(TROUBLE)
    assert list(of_webhook()) == []


def test_a_lanes_name_cannot_mention_a_channel(receiver):
    tick(replace(TROUBLE, sentence="Lane <!channel> is starved."))
    assert "&lt;!channel&gt;" in receiver.bodies[0]["text"]


def test_old_resolved_alerts_are_dropped(store):
    tick(TROUBLE)
    Alert.objects.update(resolved_at=timezone.now() - timedelta(days=91))
    tick()
    assert not Alert.objects.exists()
