"""Records how far a job has looked at each space."""

from collections.abc import Sequence

from memory.db import writing
from memory.models.spaces import Space
from memory.models.vectors import IndexProgress


def record(marks: Sequence[IndexProgress], *fields: str) -> None:
    """Write only `fields`: the others belong to another job."""
    if not marks:
        return
    with writing():
        living = set(
            Space.objects.filter(id__in=[mark.space_id for mark in marks]).values_list("id", flat=True)
        )
        IndexProgress.objects.bulk_create(
            sorted((mark for mark in marks if mark.space_id in living), key=lambda mark: mark.space_id),
            update_conflicts=True,
            unique_fields=["space"],
            update_fields=fields,
        )
