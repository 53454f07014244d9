"""The page that imports an uploaded file."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from console.api.base import grant_of
from console.pages.handling import link
from memory.errors import CallerError, Invalid
from memory.exchange import uploads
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
    context = {
        "recent": recent,
        "working": any(upload.done_at is None for upload, _ in recent),
        "default_space": uploads.default_space(),
        "into": request.POST.get("into", request.GET.get("space", "")),
        "error": error,
    }
    return render(request, "upload/upload.html", context, status=400 if error else 200)


def _receive(request: HttpRequest) -> None:
    files = request.FILES.getlist("files")
    if not files:
        raise Invalid("Files", "choose at least one")
    order = next((order for order in DateOrder if order == request.POST.get("dates")), None)
    into = request.POST.get("into", "").strip()
    for file in files:
        uploads.receive(grant_of(request), file.name or "upload", file.size or 0, file.chunks(), into, order)
