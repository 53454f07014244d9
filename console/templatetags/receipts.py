"""Filters for outcomes and fates: `{% load receipts %}`."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from django import template
from django.utils.html import format_html

from console.pages import outcomes
from memory.recall.results import Candidate
from memory.receipts.outcomes import Fate

register = template.Library()
register.filter("outcome_words", outcomes.words)
register.filter("outcome_colour", outcomes.colour)


@register.filter
def outcome_badge(outcome: str) -> str:
    return _badge(outcomes.TONES.get(outcome, ""), outcomes.words(outcome))


@register.filter
def fate_badge(fate: str) -> str:
    return _badge(outcomes.TONES.get(fate, ""), dict(Fate.choices).get(fate, fate))


@register.filter
def why_empty(outcome: str) -> str:
    return outcomes.WHY_EMPTY.get(outcome, "")


@register.filter
def fate_counts(candidates: Iterable[Candidate]) -> str:
    counts = Counter(candidate.fate for candidate in candidates)
    return ", ".join(f"{counts[fate]} {fate.label}" for fate in Fate if counts[fate])


@register.filter
def waterfall(timings: dict[str, float]) -> list[tuple[str, float, float]]:
    """Each stage with its start and its length."""
    starts = accumulate(timings.values(), initial=0.0)
    return list(zip(timings, starts, timings.values(), strict=False))


def _badge(tone: str, text: str) -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)
