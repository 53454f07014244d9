"""What views share: reading forms, paging lists, building links and showing refusals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from console.api.base import grant_of
from memory.access import require_write
from memory.errors import CallerError, Invalid

View = Callable[..., HttpResponse]
Form = TypeVar("Form", bound=forms.Form)

PAGE_SIZE = 50


def checked(form_class: type[Form], data: QueryDict) -> Form:
    form = form_class(data)
    for field, problems in form.errors.items():
        raise Invalid(field, str(problems[0]))
    return form


def parsed(form_class: type[forms.Form], data: QueryDict) -> dict[str, Any]:
    return checked(form_class, data).cleaned_data


def page(view: View) -> View:
    """A page that is only read. A bad address gets an error page that names the cause."""

    @require_safe
    @wraps(view)
    def shown(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except CallerError as error:
            return _error_page(request, error)

    return shown


def action(view: View) -> View:
    """A form's target, which needs a grant that may write. A refusal leads back to the form's page, which says why."""

    @require_POST
    @wraps(view)
    def done(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            require_write(grant_of(request))
            return view(request, **arguments)
        except CallerError as error:
            if request.headers.get("HX-Request"):
                return _error_page(request, error)
            messages.error(request, f"Nothing was changed. {error}")
            return back(request)

    return done


def back(request: HttpRequest) -> HttpResponse:
    """To the page that the form was on, with its filters."""
    came_from = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(came_from, allowed_hosts={request.get_host()})
    return redirect(came_from if ours else "overview")


def _error_page(request: HttpRequest, error: CallerError) -> HttpResponse:
    heading = "Not found" if error.status == 404 else "That cannot be done"
    return render(request, "error.html", {"heading": heading, "message": str(error)}, status=error.status)


def link(name: str, /, *args: object, **query: object) -> str:
    """The address of a named page. Parameters that are None or empty are left out."""
    given = {key: str(value) for key, value in query.items() if value is not None and value != ""}
    path = reverse(name, args=args)
    return f"{path}?{urlencode(given, safe='/:')}" if given else path


class ListForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    page = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    number: int
    has_next: bool


def page_of(rows: QuerySet[Any] | list[Any], number: int | None) -> Page:
    """Without counting the rows: a count of a million is the slow part."""
    start = ((number or 1) - 1) * PAGE_SIZE
    read = list(rows[start : start + PAGE_SIZE + 1])
    return Page(read[:PAGE_SIZE], number or 1, has_next=len(read) > PAGE_SIZE)
