"""The morning brief and the alerts. Both report on the whole installation, whatever the prefix."""

from datetime import date

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import action, page
from memory.access import require_operator
from memory.errors import Invalid
from memory.health import alerts, brief, webhook
from memory.health.learned import Learned
from memory.outcomes import Failed
from memory.predicates.validation import checked_prefix

ALERTS_LISTED = 20


@page
def brief_page(request: HttpRequest) -> HttpResponse:
    require_operator(grant_of(request))
    try:
        day = date.fromisoformat(request.GET["day"]) if request.GET.get("day") else None
    except ValueError:
        raise Invalid("day", "must be written as 2026-04-03") from None
    prefix = checked_prefix(request.GET.get("space", ""), "space")
    shown = brief.read(day, prefix)
    texts = shown.texts()
    context = {
        "brief": shown,
        "day": day,
        "prefix": prefix,
        "days": brief.kept_days(),
        "learned": _with_texts(shown.learned, texts),
        "learned_today": _with_texts(shown.learned_today, texts),
        "alerts": alerts.recent(prefix)[:ALERTS_LISTED],
        "has_webhook": webhook.configured(),
    }
    return render(request, "watch/brief.html", context)


@action
def try_webhook(request: HttpRequest) -> HttpResponse:
    require_operator(grant_of(request))
    outcome = webhook.send_test()
    if isinstance(outcome, Failed):
        messages.error(request, f"The test message was not delivered: {outcome.cause}.")
    else:
        messages.success(request, "The webhook took the test message.")
    return redirect("brief")


def _with_texts(learned: list[Learned], texts: dict[int, str]) -> list[dict[str, object]]:
    return [
        {
            "counts": each,
            "examples": [(memory, texts[memory]) for memory in each.examples if memory in texts],
            "revisions": [
                (pair.new, texts.get(pair.old, "(erased)"), texts[pair.new])
                for pair in each.revisions
                if pair.new in texts
            ],
        }
        for each in learned
    ]
