"""How `memory` tells whoever runs jobs that work is owed, without knowing them."""

from django.db import transaction
from django.dispatch import Signal

work_owed = Signal()


def wake(job: str) -> None:
    """After the commit, ask for the named job to run soon. Only a hint: the schedule finds the work anyway."""
    transaction.on_commit(lambda: work_owed.send(sender=None, job=job))
