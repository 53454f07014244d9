"""Lists a page at a time, without counting them: a count of a million rows is the slow part."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import QuerySet

SIZE = 50


class ListForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    page = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    number: int
    has_next: bool


def page_of(rows: QuerySet[Any], number: int | None) -> Page:
    start = offset_of(number)
    return page_from(list(rows[start : start + SIZE + 1]), number)


def page_from(rows: list[Any], number: int | None) -> Page:
    """From up to one row more than a page holds."""
    return Page(rows[:SIZE], number or 1, has_next=len(rows) > SIZE)


def offset_of(number: int | None) -> int:
    return ((number or 1) - 1) * SIZE
