"""The settings in the address of the map, of its table, and of the requests that the map makes."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from memory.map.listing import Filters
from memory.models import Kind
from memory.predicates.limits import LARGEST_ID

MOST_IDS = 100
_MOST_CORNERS = 64
_CORNER = r"-?\d{1,6}(\.\d{1,6})?_-?\d{1,6}(\.\d{1,6})?"
_FILTERS = ("kind", "lane", "category", "since", "until", "state")


def _id() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)


def _day() -> forms.DateField:
    # The first and last days of the calendar cannot be moved into every time zone.
    limits = [MinValueValidator(date(2, 1, 1)), MaxValueValidator(date(9998, 12, 31))]
    widget = forms.DateInput(attrs={"type": "date"})
    return forms.DateField(required=False, input_formats=["%Y-%m-%d"], validators=limits, widget=widget)


def _choice(choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(required=False, choices=choices)


class MapForm(forms.Form):
    view = _choice({"map": "Map", "table": "Table"})
    q = forms.CharField(required=False, max_length=500)
    colour = _choice(
        {"topic": "Topic", "kind": "Kind", "lane": "Lane", "age": "Age", "use": "Given", "unused": "Unused"}
    )
    receipt = _id()
    trial = forms.BooleanField(required=False)
    memory = _id()
    topic = _id()
    lasso = forms.RegexField(required=False, regex=rf"^{_CORNER}(_{_CORNER}){{2,{_MOST_CORNERS - 1}}}$")

    kind = _choice({"": "Every kind", **dict(Kind.choices)})
    lane = forms.CharField(required=False, widget=forms.Select)
    category = forms.CharField(required=False, widget=forms.Select)
    since = _day()
    until = _day()
    state = _choice({"": "Current", "pinned": "Pinned", "ended": "Out of recall", "all": "Any state"})

    sort = _choice({"": "Best or newest first", "oldest": "Oldest first", "used": "Most used first"})
    page = _id()
    ids = forms.CharField(required=False)
    total = _id()

    def clean_ids(self) -> list[int]:
        pieces = self.cleaned_data["ids"].split(",") if self.cleaned_data["ids"] else []
        if len(pieces) > MOST_IDS:
            raise forms.ValidationError(f"Ask for at most {MOST_IDS} at a time.")
        return [_id().clean(piece) or 0 for piece in pieces]

    def clean_lasso(self) -> list[tuple[float, float]]:
        numbers = [float(piece) for piece in self.cleaned_data["lasso"].split("_") if piece]
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def offer(self, name: str, everything: str, values: list[str]) -> None:
        """Fills a menu. A value from the address is offered too, even if no memory has it."""
        offered: dict[str, Any] = {value: value for value in [*values, self.cleaned_data[name]]}
        self.fields[name].widget.choices = [("", everything), *(pair for pair in offered.items() if pair[0])]

    @property
    def carried(self) -> list[forms.BoundField]:
        """The parts of the view that the table's form has no control for, and must not lose."""
        return [self[name] for name in ("colour", "receipt", "trial", "lasso") if self.cleaned_data[name]]

    @property
    def filters(self) -> Filters:
        return Filters(**{name: self.cleaned_data[name] for name in _FILTERS})

    @property
    def active_filters(self) -> int:
        return sum(bool(self.cleaned_data[name]) for name in _FILTERS)

    @property
    def narrows(self) -> bool:
        given = self.cleaned_data
        return bool(
            self.active_filters
            or given["q"]
            or given["receipt"]
            or given["lasso"]
            or given["topic"] is not None
        )
