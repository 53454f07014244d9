"""What views share: reading forms, paging lists, building links and showing refusals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import Any, TypeVar
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from console.api.base import grant_of
from console.pages.refusals import page_of_form, refuse_address, refuse_form
from memory.access import require_write
from memory.errors import CallerError, Invalid
from memory.predicates.validation import as_upper_bound

View = Callable[..., HttpResponse]
Form = TypeVar("Form", bound=forms.Form)

PAGE_SIZE = 50
SENDINGS_REMEMBERED = 20


def checked(form_class: type[Form], data: QueryDict) -> Form:
    form = form_class(data)
    for field, problems in form.errors.items():
        raise Invalid(field, str(problems[0]))
    return form


def parsed(form_class: type[forms.Form], data: QueryDict) -> dict[str, Any]:
    return checked(form_class, data).cleaned_data


class UpperBoundField(forms.DateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        return super().to_python(as_upper_bound(value))


def page(view: View) -> View:
    """A page that is only read. A bad address gets an answer that names the cause."""

    @require_safe
    @wraps(view)
    def shown(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except CallerError as error:
            return refuse_address(request, error)

    shown.is_page = True  # type: ignore[attr-defined]
    return shown


def action(view: View) -> View:
    """A form's target, which needs a grant that may write. A form with `{% once %}` is carried out once."""

    @require_http_methods(["GET", "POST"])
    @wraps(view)
    def done(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if request.method == "GET":
            return back(request)
        sending, sent = request.POST.get("once", "")[:32], request.session.get("sent", [])
        if sending in sent:
            messages.info(request, "That form had been sent already. Nothing was done twice.")
            return back(request)
        try:
            require_write(grant_of(request))
            response = view(request, **arguments)
        except CallerError as error:
            return refuse_form(request, error)
        if sending:
            request.session["sent"] = [sending, *sent][:SENDINGS_REMEMBERED]
        return response

    return done


def back(request: HttpRequest) -> HttpResponse:
    """To the page that the form was on, with its filters."""
    return redirect(page_of_form(request))


def server_address(request: HttpRequest) -> str:
    return (settings.HOLDFAST.public_url or request.build_absolute_uri("/")).rstrip("/")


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


def page_of(rows: QuerySet[Any, Any] | list[Any], number: int | None) -> Page:
    """Without counting the rows: a count of a million is the slow part."""
    start = ((number or 1) - 1) * PAGE_SIZE
    read = list(rows[start : start + PAGE_SIZE + 1])
    if start and not read:  # Past the end, after rows went or by a typed address: the last page.
        count = len(rows) if isinstance(rows, list) else rows.count()
        return page_of(rows, math.ceil(count / PAGE_SIZE))
    return Page(read[:PAGE_SIZE], number or 1, has_next=len(read) > PAGE_SIZE)
