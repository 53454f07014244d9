"""The page that imports an uploaded file, and undoes an import."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from console.api.base import grant_of
from console.pages.handling import action, link
from memory.access import find_import
from memory.errors import CallerError, Invalid
from memory.exchange import runs, undo, uploads
from memory.formats.dates import DateOrder


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            _receive(request)
            return redirect(link("upload"))
        except CallerError as refused:
            error = str(refused)
    recent = uploads.recent(grant_of(request))
    others = runs.recent(grant_of(request), but=[each.upload.run for each in recent])
    context = {
        "recent": recent,
        "others": others,
        "working": any(each.is_changing for each in recent) or any(past.is_changing for past in others),
        "default_space": uploads.default_space(),
        "into": request.POST.get("into", request.GET.get("space", "")),
        "error": error,
    }
    return render(request, "upload/upload.html", context, status=400 if error else 200)


@action
def undo_import(request: HttpRequest, run: str) -> HttpResponse:
    past = runs.describe(undo.undo(find_import(grant_of(request), run)))
    done = "is undone" if past.state is runs.RunState.UNDONE else "is being undone"
    messages.success(request, f"The import of {past.files} {done}.")
    return redirect(link("upload"))


def _receive(request: HttpRequest) -> None:
    files = request.FILES.getlist("files")
    if not files:
        raise Invalid("Files", "choose at least one")
    order = next((order for order in DateOrder if order == request.POST.get("dates")), None)
    into = request.POST.get("into", "").strip()
    for file in files:
        uploads.receive(grant_of(request), file.name or "upload", file.size or 0, file.chunks(), into, order)
