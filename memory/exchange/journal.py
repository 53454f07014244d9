"""Notes down what an import writes, in the transaction that writes it, so that it can be counted and undone."""

from collections.abc import Iterable

from django.utils import timezone

from memory.errors import Conflict
from memory.models import ImportRun, ImportStep, StepKind
from memory.predicates.limits import NAME_LENGTH
from memory.predicates.redaction import clean
from memory.wording import one_line


class Journal:
    """For one batch. Without a key it notes nothing."""

    def __init__(self, space: str, key: str, files: str) -> None:
        run = ImportRun.objects.filter(space__name=space, key=key).first() if key else None
        if run and run.undone_at:
            raise Conflict(f"run: import {key} has been undone.")
        self.began_at = run.created_at if run else timezone.now()
        self._key, self._files = key, one_line(clean(files), NAME_LENGTH)

    def record(self, space_id: int, kind: StepKind, targets: Iterable[int], foreseen: str = "") -> None:
        """Under the space's lock. An import that writes nothing leaves no run."""
        if self._key and (ids := list(targets)):
            defaults = {"files": self._files, "created_at": self.began_at}
            run = ImportRun.objects.get_or_create(space_id=space_id, key=self._key, defaults=defaults)[0]
            ImportStep.objects.bulk_create(
                ImportStep(run=run, kind=kind, target=target, foreseen=foreseen) for target in ids
            )
