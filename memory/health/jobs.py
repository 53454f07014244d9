"""The scheduled work on briefs and alerts. Each job is safe in many workers at once."""

from django.conf import settings
from django.utils import timezone

from memory.health import alerts, brief, webhook
from memory.health.findings import findings
from memory.jobs import heartbeats
from memory.leases import lease
from memory.models.watch import KeptBrief
from memory.watch.jobs import due_watches, run_watches

ALERTS_LEASE_SECONDS = 120
MESSAGES_PER_ROUND = 20


def write_brief() -> bool:
    """Keep today's brief, once its hour has come and the watches that are due have run."""
    now = timezone.localtime()
    if now.hour < settings.HOLDFAST.brief_hour or KeptBrief.objects.filter(day=now.date()).exists():
        return False
    if due_watches().exists():
        run_watches()
        return True
    brief.keep(brief.compose())
    return False


def send_alerts() -> bool:
    # Just back from a stop of its own: the other jobs get a round to show that they are back too.
    if any(beat.name == "alerts" and beat.stopped for beat in heartbeats()):
        return False
    with lease("alerts", ALERTS_LEASE_SECONDS) as held:
        if held is None:
            return False
        alerts.follow(findings())
        return all(held.renew() and webhook.deliver_next() for _ in range(MESSAGES_PER_ROUND))
