"""Queries that hold a secret which redaction did not know when they were asked."""

from collections.abc import Iterator
from typing import NamedTuple

from memory.db import receipts_alias, writing
from memory.models import TrialReceipt, TurnReceipt
from memory.predicates.redaction import clean

PAGE = 1000


class SecretQuery(NamedTuple):
    table: type[TurnReceipt | TrialReceipt]
    receipt_id: int
    space: str
    query: str
    redacted: str


def find() -> Iterator[SecretQuery]:
    """Of every space, also one that was asked but never written to."""
    for table in (TurnReceipt, TrialReceipt):
        asked, last = table.objects.exclude(query="").order_by("id").values_list("id", "space", "query"), 0
        while rows := list(asked.filter(id__gt=last)[:PAGE]):
            last = rows[-1][0]
            for receipt_id, space, query in rows:
                if (redacted := clean(query)) != query:
                    yield SecretQuery(table, receipt_id, space, query, redacted)


def redact() -> int:
    count = 0
    for found in find():
        with writing(receipts_alias()):
            # A purge may have taken the query meanwhile.
            count += (
                found.table.objects.filter(id=found.receipt_id).exclude(query="").update(query=found.redacted)
            )
    return count
