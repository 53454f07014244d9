"""One memory's panel, as a fragment for the map and for the memory's own page, and its actions."""

from dataclasses import dataclass

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import trigger_client_event

from console.api.base import grant_of
from console.pages.handling import UpperBoundField, action, page, parsed
from console.pages.map_form import MapForm
from memory.access import find_memory
from memory.audit import audited
from memory.errors import CallerError, Conflict, Invalid
from memory.extraction.summary import summarize
from memory.intake import changes, erasure
from memory.llm.health import model_health
from memory.map.detail import describe
from memory.models import Act, Memory, State
from memory.recall.explain import why_not
from memory.recall.receipts import find_receipt

BY = "console"
DONE = {
    "edit": "Saved.",
    "pin": "Pinned. Every conversation in this space now gets it once.",
    "unpin": "Unpinned.",
    "confirm": "Confirmed. Where it applies, it is given as the user's standing words.",
    "dismiss": "Dismissed. It is now an ordinary record.",
    "retire": "Retired. No turn will get it unless you restore it.",
    "restore": "Restored.",
    "expire": "Its expiry is changed.",
    "erase": "Erased.",
}
# What each edit changes, by the API's names. The other actions are acts of their own in the audit log.
FIELDS = {
    "edit": "text",
    "pin": "pinned",
    "unpin": "pinned",
    "confirm": "standing",
    "dismiss": "standing",
    "expire": "expires_at",
}


class ExpiryForm(forms.Form):
    expires_at = UpperBoundField(required=False)


@dataclass(frozen=True)
class PanelNotice:
    text: str
    tone: str


@page
def panel(request: HttpRequest, memory_id: int) -> HttpResponse:
    """Beside a turn, it also says why that turn did or did not get the memory."""
    memory, given = find_memory(grant_of(request), memory_id), parsed(MapForm, request.GET)
    if request.GET.get("unless") == _looks(memory):
        return HttpResponse(status=204)
    if not given["receipt"]:
        return _panel(request, memory)
    receipt = find_receipt(grant_of(request), given["receipt"], trial=given["trial"])
    return _panel(request, memory, receipt=receipt, explanation=why_not(receipt, memory.id))


@page
def summary(request: HttpRequest, memory_id: int) -> HttpResponse:
    memory = find_memory(grant_of(request), memory_id)
    written = summarize(memory, grant_of(request))
    return render(request, "map/summary.html", {"memory": memory, "summary": written})


@action
def act(request: HttpRequest, memory_id: int) -> HttpResponse:
    memory = find_memory(grant_of(request), memory_id)
    # Browsers send every line break as CRLF, which would make an untouched text look edited.
    name, text = request.POST.get("action", ""), request.POST.get("text", "").replace("\r\n", "\n")
    if name not in DONE:
        raise Invalid("action", f"must be one of {', '.join(DONE)}")
    try:
        memory = carry_out(request, name, memory, text)
    except CallerError as error:
        # The operator's words stay in the box.
        return _panel(request, memory, PanelNotice(str(error), "bad"), draft=text if name == "edit" else None)
    response = _panel(request, memory, PanelNotice(DONE[name], "ok"))
    return trigger_client_event(response, "holdfast:memory", {"id": memory.id}, after="settle")


def carry_out(request: HttpRequest, name: str, memory: Memory, text: str = "") -> Memory:
    _require_it_applies(name, memory)
    what = f"memory {memory.id}" + (f": {FIELDS[name]}" if name in FIELDS else "")
    with audited(grant_of(request), Act.EDIT if name in FIELDS else Act(name), memory.space.name, what):
        if name == "expire":
            return changes.edit(memory, BY, **parsed(ExpiryForm, request.POST))
        return _change(name, memory, text)


def _require_it_applies(name: str, memory: Memory) -> None:
    """The page may be older than a change made elsewhere, and "Pinned" must not be said of nothing."""
    if name == "restore" and memory.state == State.CURRENT and not _has_expired(memory):
        raise Conflict("It is in recall already.")
    if name not in ("restore", "erase") and memory.state != State.CURRENT:
        raise Conflict(f"It was {memory.state} meanwhile, so nothing was changed.")


def _has_expired(memory: Memory) -> bool:
    return memory.expires_at is not None and memory.expires_at <= timezone.now()


def _looks(memory: Memory) -> str:
    """Changes whenever an open panel would be out of date."""
    return f"{memory.state}-{memory.pinned}-{memory.standing}-{_has_expired(memory)}"


def _change(name: str, memory: Memory, text: str) -> Memory:
    match name:
        case "edit":
            return changes.edit(memory, BY, text=text)
        case "pin" | "unpin":
            return changes.edit(memory, BY, pinned=name == "pin")
        case "confirm" | "dismiss":
            return changes.edit(memory, BY, standing=name == "confirm")
        case "retire":
            return changes.retire(memory, BY)
        case "restore":
            return changes.restore(
                changes.edit(memory, BY, expires_at=None) if _has_expired(memory) else memory, BY
            )
    erasure.erase_memory(memory, BY)
    return memory


def _panel(
    request: HttpRequest,
    memory: Memory,
    notice: PanelNotice | None = None,
    draft: str | None = None,
    **more: object,
) -> HttpResponse:
    detail = None if memory.state == State.ERASED else describe(memory, grant_of(request))
    context: dict[str, object] = {
        "memory": memory,
        "space": memory.space,
        "detail": detail,
        # Not `metadata.items` in the template, which a key named "items" would answer.
        "metadata": sorted(memory.metadata.items()),
        "ask_model": detail and detail.summary.by != "model" and bool(model_health().model),
        "looks": _looks(memory),
        "notice": notice,
        "draft": draft,
    }
    return render(request, "map/panel.html", context | more)
