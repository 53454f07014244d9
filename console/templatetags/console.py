"""Tags and filters that every page may use: `{% load console %}`."""

import json
import re
import secrets
from datetime import datetime, timedelta

from django import template
from django.template import RequestContext
from django.templatetags.static import static
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from console.pages import handling, navigation
from memory import wording
from memory.browse.memories import readable, whole_word
from memory.models import Memory

register = template.Library()
register.simple_tag(handling.link, name="link")
register.filter(readable)

NOTHING = "–"
UNITS = (("d", timedelta(days=1)), ("h", timedelta(hours=1)), ("min", timedelta(minutes=1)))
RECENT = timedelta(days=14)
SIZES = (("GB", 2**30), ("MB", 2**20), ("KB", 2**10), ("B", 1))
EXCERPT = 400
LEAD_IN = 30


@register.inclusion_tag("parts/sidebar.html", takes_context=True)
def sidebar(context: RequestContext) -> dict[str, object]:
    return navigation.sidebar(context.request)


@register.inclusion_tag("parts/tabs.html", takes_context=True)
def tabs(context: RequestContext) -> dict[str, object]:
    return {"tabs": navigation.tabs(context.request)}


@register.simple_tag
def once() -> SafeString:
    """In a form that must not be carried out twice."""
    return format_html('<input type="hidden" name="once" value="{}">', secrets.token_hex(8))


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("console/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.0f}"


@register.filter
def percent(share: float | None) -> str:
    return NOTHING if share is None else wording.percent(share)


@register.filter
def standing_words(memory: Memory) -> str:
    """The sentences that make it standing. A pin is given whole."""
    spans = () if memory.pinned else memory.standing_spans
    return " … ".join(memory.text[start:end].strip() for start, end in spans) or memory.text


@register.filter
def width(part: float, whole: float = 1) -> str:
    """A CSS width for a piece of a meter."""
    return f"{100 * min(max(part / whole, 0), 1) if whole else 0:.2f}%"


@register.filter
def millis(value: float | None) -> str:
    if value is None:
        return NOTHING
    if value >= 1000:
        return f"{value / 1000:.1f} s"
    return f"{value:.1f} ms" if value < 10 else f"{value:.0f} ms"


@register.filter
def seconds(value: float | None) -> str:
    if value is None or value < 1:
        return millis(value and 1000 * value)
    for unit, length in UNITS:
        if value >= length.total_seconds():
            return f"{value / length.total_seconds():.3g} {unit}"
    return f"{value:.2g} s"


@register.filter
def exact_size(size: int | None) -> str:
    """In the largest unit that loses nothing, so that a form can send it back unchanged."""
    if not size:
        return ""
    return next(f"{size // each} {unit}" for unit, each in SIZES if size % each == 0)


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def excerpt(text: str, search: str) -> str:
    """A few lines of a text, from shortly before the first word of a search."""
    hits = (re.search(_as_found(word, text), text, re.IGNORECASE) for word in search.split())
    first = min((hit.start() for hit in hits if hit), default=0)
    if first <= 2 * LEAD_IN:
        return text[:EXCERPT]
    return "…" + text[first - LEAD_IN :][:EXCERPT]


@register.filter
def words(name: object) -> str:
    """`below_floor` as "below floor"."""
    return str(name).replace("_", " ")


@register.filter
def ago(moment: datetime | None) -> str:
    """A time near now as a distance, any other as its date; the exact time is in the tooltip."""
    if not moment:
        return NOTHING
    local = timezone.localtime(moment)
    return format_html(
        '<time class="nowrap" datetime="{}" title="{}">{}</time>',
        local.isoformat(timespec="seconds"),
        format_date(local, "j M Y, H:i:s T"),
        _distance(local),
    )


def _distance(moment: datetime) -> str:
    past = timezone.now() - moment
    if abs(past) > RECENT:
        return format_date(moment, "j M Y")
    for unit, length in UNITS:
        if count := abs(past) // length:
            return f"{count} {unit} ago" if past > timedelta() else f"in {count} {unit}"
    return "just now" if past >= timedelta() else "in a moment"


@register.filter
def highlight(text: str, search: str) -> str:
    """Marks the words of a search in a text."""
    terms = sorted(search.split(), key=len, reverse=True)
    if not terms:
        return text
    pieces = re.split(f"({'|'.join(_as_found(term, text) for term in terms)})", text, flags=re.IGNORECASE)
    pairs = format_html_join("", "{}<mark>{}</mark>", zip(pieces[:-1:2], pieces[1::2], strict=True))
    return format_html("{}{}", pairs, pieces[-1])


def _as_found(word: str, text: str) -> str:
    """A pattern for the word: whole if the text has it so, else as a part, which is how names are searched."""
    return whole_word(word) if re.search(whole_word(word), text, re.IGNORECASE) else re.escape(word)


@register.filter
def with_code(text: str) -> str:
    """Shows the `commands` in one of the product's own sentences as code."""
    pieces = re.split(r"`([^`]+)`", text)
    pairs = format_html_join("", "{}<code>{}</code>", zip(pieces[:-1:2], pieces[1::2], strict=True))
    return format_html("{}{}", pairs, pieces[-1])
