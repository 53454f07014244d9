"""Alerts follow findings: each opens once, and resolves when its finding goes away."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from memory.db import writing
from memory.health import webhook
from memory.health.finding import Finding, Severity
from memory.health.findings import findings, why_unchecked
from memory.jobs import heartbeats
from memory.leases import lease
from memory.models import Alert, AlertMessage
from memory.predicates.scope import covers, under
from memory.sample.mark import sample_space

CALM = timedelta(hours=1)
KEPT_AFTER_RESOLVING = timedelta(days=90)
WORDING = ("severity", "sentence", "advice", "link")

ALERTS_LEASE_SECONDS = 120
MESSAGES_PER_ROUND = 20


def follow(findings: Sequence[Finding]) -> None:
    """Bring the alerts in line with every finding of the installation. The caller holds the lease."""
    now = timezone.now()
    present = {(each.space, each.key): each for each in findings if each.severity is not Severity.NOTE}
    for alert in Alert.objects.filter(resolved_at=None).order_by("id"):
        if finding := present.pop((alert.space, alert.key), None):
            _keep_open(alert, finding, now)
        else:
            _wind_down(alert, now)
    for finding in present.values():
        _open(finding, now)
    old = Alert.objects.filter(resolved_at__lt=now - KEPT_AFTER_RESOLVING)
    if old.exists():
        with writing():
            old.delete()


def recent(prefix: str = "") -> QuerySet[Alert]:
    """Open ones first."""
    newest = F("resolved_at").desc(nulls_first=True)
    return Alert.objects.filter(under(prefix, "space")).order_by(newest, "-id")


def _open(finding: Finding, now: datetime) -> None:
    earlier = Alert.objects.filter(space=finding.space, key=finding.key, resolved_at__gt=now - CALM)
    # A warning that ended, such as a new watch's lack of a baseline, does not make a first problem a repeat.
    earlier = earlier.filter(severity__in=(finding.severity, Severity.PROBLEM), unchecked="")
    with writing():
        alert = Alert.objects.create(
            key=finding.key,
            space=finding.space,
            opened_at=now,
            flapping=earlier.exists(),
            **{name: getattr(finding, name) for name in WORDING},
        )
        _keep_open(alert, finding, now)


def _keep_open(alert: Alert, finding: Finding, now: datetime) -> None:
    reworded = any(getattr(alert, name) != getattr(finding, name) for name in WORDING)
    owes_message = alert.told != finding.severity and _goes_to_webhook(alert)
    # Going back and forth between warning and problem is flapping too: only the first rise is news.
    if alert.flapping and alert.told == Severity.PROBLEM:
        owes_message = False
    if not (reworded or owes_message or alert.gone_since):
        return
    for name in WORDING:
        setattr(alert, name, getattr(finding, name))
    alert.gone_since = None
    with writing():
        if owes_message:
            _queue(alert, "changed" if alert.told else "opened", now)
            alert.flapping |= alert.told == Severity.PROBLEM
            alert.told = alert.severity
        alert.save()


def _wind_down(alert: Alert, now: datetime) -> None:
    alert.gone_since = alert.gone_since or now
    alert.unchecked = why_unchecked(alert.key, alert.space)
    with writing():
        if alert.unchecked or not alert.flapping or now - alert.gone_since >= CALM:
            alert.resolved_at = now
            if alert.told and webhook.configured():
                _queue(alert, "resolved", now)
        alert.save()


def _goes_to_webhook(alert: Alert) -> bool:
    """Nobody is woken for the sample's staged trouble, and a broken webhook cannot be told of itself."""
    sample = sample_space()
    staged = sample is not None and covers(sample.name, alert.space)
    return webhook.configured() and not staged and alert.key != webhook.FINDING_KEY


def _queue(alert: Alert, event: str, now: datetime) -> None:
    AlertMessage.objects.create(alert=alert, body=webhook.message(alert, event, now), due_at=now)


def send_alerts() -> bool:
    # Just back from a stop of its own: the other jobs get a round to show that they are back too.
    if any(beat.name == "alerts" and beat.stopped for beat in heartbeats()):
        return False
    with lease("alerts", ALERTS_LEASE_SECONDS) as held:
        if held is None:
            return False
        follow(findings())
        return all(held.renew() and webhook.deliver_next() for _ in range(MESSAGES_PER_ROUND))
