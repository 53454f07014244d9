"""Findings about what should be gone and is not yet."""

from collections.abc import Iterator
from urllib.parse import urlencode

from django.db.models import Count

from memory.access import Grant
from memory.forgetting import requests
from memory.health.finding import Finding, Severity
from memory.wording import counted


def findings(prefix: str = "") -> Iterator[Finding]:
    by_space = requests.waiting(Grant(prefix)).order_by().values_list("space__name").annotate(Count("id"))
    for name, number in by_space:
        sentence = f"In “{name}”, {counted(number, 'request to forget waits', 'requests to forget wait')} for a person."
        advice = "The memories are out of recall. Erase or restore them."
        link = f"/forget/?{urlencode({'space': name}, safe='/')}"
        yield Finding("forget-requests", Severity.WARNING, sentence, advice, link, name)
