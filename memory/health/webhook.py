"""Delivers changes of alerts to HOLDFAST_WEBHOOK_URL, in order, and tries again when it fails."""

import html
import json
import ssl
import uuid
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2
from django.conf import settings
from django.utils import timezone

from memory.db import writing
from memory.models import Alert, AlertMessage
from memory.outcomes import Done, Failed
from memory.predicates.due import has_come

FINDING_KEY = "webhook"
TIMEOUT_SECONDS = 10
FIRST_WAIT = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=1)
# These blame one message, not the receiver. Such a message must not hold up the others for ever.
REFUSALS = ("HTTP 400", "HTTP 413", "HTTP 422")
TRIES_OF_A_REFUSED_MESSAGE = 6


def configured() -> bool:
    return bool(settings.HOLDFAST.webhook_url)


def message(alert: Alert, event: str, now: datetime) -> dict[str, Any]:
    link = settings.HOLDFAST.public_url.rstrip("/") + alert.link if alert.link else ""
    heading = "Resolved" if event == "resolved" else alert.severity.capitalize()
    if alert.unchecked:
        heading = f"No longer checked ({alert.unchecked})"
    line = f"Holdfast: {heading}: {alert.sentence}" + ("" if event == "resolved" else f" {alert.advice}")
    return {
        "id": uuid.uuid4().hex,
        "event": event,
        "alert": alert.id,
        "key": alert.key,
        "severity": alert.severity,
        "space": alert.space,
        "sentence": alert.sentence,
        "advice": alert.advice,
        "unchecked": alert.unchecked,
        "link": link,
        "at": now.isoformat(),
        # Chat services show this field, and would read a lane named <!channel> as a mention.
        "text": html.escape(line, quote=False),
    }


def deliver_next() -> bool:
    """Send the oldest message if it is due, and say whether it left the queue. The caller holds the lease."""
    owed = AlertMessage.objects.order_by("id").first()
    if owed is None:
        return False
    if not configured():  # The webhook was taken away, and nobody waits for these.
        with writing():
            AlertMessage.objects.all().delete()
        return False
    same = AlertMessage.objects.filter(id=owed.id)
    if not same.filter(has_come("due_at", timezone.now(), LONGEST_WAIT)).exists():
        return False
    outcome = post(owed.body)
    with writing():
        attempts = owed.attempts + 1
        if isinstance(outcome, Done) or (outcome.cause in REFUSALS and _holds_up_others(owed, attempts)):
            same.delete()
            return True
        wait = min(FIRST_WAIT * 2 ** min(owed.attempts, 10), LONGEST_WAIT)
        same.update(attempts=attempts, error=outcome.cause, due_at=timezone.now() + wait)
    return False


def send_test() -> Done | Failed:
    text = "Holdfast: this is a test of the webhook."
    return post({"id": uuid.uuid4().hex, "event": "test", "at": timezone.now().isoformat(), "text": text})


def post(body: dict[str, Any]) -> Done | Failed:
    """A failure's cause never holds the address, which is often a secret."""
    if not configured():
        return Failed("HOLDFAST_WEBHOOK_URL is not set")
    try:
        # Streamed, so that the reply's body is never waited for.
        with httpx2.stream(
            "POST",
            settings.HOLDFAST.webhook_url,
            content=json.dumps(body),
            headers={"Content-Type": "application/json", "User-Agent": "Holdfast"},
            timeout=TIMEOUT_SECONDS,
            # A redirected POST would arrive as an empty GET, and count as delivered.
            follow_redirects=False,
            proxy=_proxy(),
            trust_env=False,
            verify=ssl.create_default_context(),
        ) as reply:
            return Done() if reply.is_success else Failed(f"HTTP {reply.status_code}")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        return Failed(type(_system_error(error) or error).__name__)


def _holds_up_others(owed: AlertMessage, attempts: int) -> bool:
    return attempts >= TRIES_OF_A_REFUSED_MESSAGE and AlertMessage.objects.filter(id__gt=owed.id).exists()


def _proxy() -> str | None:
    """From http_proxy or https_proxy. httpx2 would also follow all_proxy, and fail if that names SOCKS."""
    address = urlsplit(settings.HOLDFAST.webhook_url)
    proxy = getproxies().get(address.scheme)
    if not proxy or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _system_error(error: BaseException | None) -> BaseException | None:
    """It tells a refused connection from an unknown host or a bad certificate."""
    return error if error is None or isinstance(error, OSError) else _system_error(error.__context__)
