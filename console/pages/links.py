"""Addresses of pages. Every filter is in the query string, so that any view can be shared."""

from urllib.parse import urlencode

from django.urls import reverse


def link(name: str, /, *args: object, **query: object) -> str:
    """The address of a named page. Parameters that are None or empty are left out."""
    given = {key: str(value) for key, value in query.items() if value is not None and value != ""}
    path = reverse(name, args=args)
    return f"{path}?{urlencode(given, safe='/:')}" if given else path
