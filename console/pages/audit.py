"""The audit log."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from console.api.base import grant_of
from console.pages.handling import UpperBoundField, page, page_of, parsed
from memory import audit
from memory.models import Act
from memory.predicates.limits import LARGEST_ID


class AuditForm(forms.Form):
    space = forms.CharField(required=False)
    act = forms.ChoiceField(required=False, choices=Act)
    user = forms.CharField(required=False)
    token = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    since = forms.DateTimeField(required=False)
    until = UpperBoundField(required=False)
    page = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)


@page
def audit_log(request: HttpRequest) -> HttpResponse:
    given = parsed(AuditForm, request.GET)
    number = given.pop("page")
    context = {
        "given": given,
        "filtered": any(given.values()),
        "acts": Act.choices,
        "page": page_of(audit.matching(grant_of(request), audit.AuditFilter(**given)), number),
    }
    return render(request, "manage/audit.html", context)
