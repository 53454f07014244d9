"""The page that imports an uploaded file, and undoes an import."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from console.api.base import grant_of
from console.pages.handling import action, link, page
from memory.access import find_import
from memory.audit import audited_undo
from memory.errors import Invalid
from memory.exchange import runs, undo, uploads
from memory.formats.dates import DateOrder


def upload(request: HttpRequest) -> HttpResponse:
    return _receive(request) if request.method == "POST" else _imports(request)


upload.is_page = True  # type: ignore[attr-defined]


@page
def _imports(request: HttpRequest) -> HttpResponse:
    recent = uploads.recent(grant_of(request))
    others = runs.recent(grant_of(request), but=[each.upload.run for each in recent])
    context = {
        "recent": recent,
        "others": others,
        "working": any(each.is_changing for each in recent) or any(past.is_changing for past in others),
        "default_space": uploads.default_space(),
        "into": request.POST.get("into", request.GET.get("space", "")),
    }
    return render(request, "upload/upload.html", context)


@action
def undo_import(request: HttpRequest, run: str) -> HttpResponse:
    found = find_import(grant_of(request), run)
    with audited_undo(grant_of(request), found):
        past = runs.describe(undo.undo(found))
    done = "is undone" if past.state is runs.RunState.UNDONE else "is being undone"
    messages.success(request, f"The import of {past.files} {done}.")
    return redirect(link("upload"))


@action
def _receive(request: HttpRequest) -> HttpResponse:
    files = request.FILES.getlist("files")
    if not files:
        raise Invalid("Files", "choose at least one")
    order = next((order for order in DateOrder if order == request.POST.get("dates")), None)
    into = request.POST.get("into", "").strip()
    for file in files:
        uploads.receive(grant_of(request), file.name or "upload", file.size or 0, file.chunks(), into, order)
    return redirect(link("upload"))
