"""The audit log. A route that erases, exports, edits or sets something does so inside `audited`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from memory import access
from memory.access import Grant
from memory.db import writing
from memory.errors import CallerError
from memory.models import Act, AuditEntry, ImportRun
from memory.predicates.scope import under
from memory.predicates.validation import checked_name, checked_time
from memory.wording import counted

_RIGHT_NEEDED: dict[Act, Callable[[Grant], None]] = {
    Act.ERASE: access.require_erase,
    Act.EXPORT: access.require_export,
    Act.EDIT: access.require_write,
    Act.RETIRE: access.require_write,
    Act.RESTORE: access.require_write,
    Act.SETTING: access.require_configure,
}


@contextmanager
def audited(grant: Grant, act: Act, space: str, what: str) -> Iterator[None]:
    """Check that the grant has the right to this act, and log it. `what` is made of ids and counts, never of text.

    The entry is committed first, so that no crash leaves an act unlogged. A refusal takes it back.
    """
    _RIGHT_NEEDED[act](grant)
    entry = record(grant, act, space, what)
    try:
        yield
    except CallerError:
        with writing():
            entry.delete()
        raise


@contextmanager
def audited_settings(grant: Grant, prefix: str, changes: Mapping[str, object]) -> Iterator[None]:
    if changes.get("message_days"):  # It erases older messages within minutes.
        access.require_erase(grant)
    said = ", ".join(f"{name}: {'inherit' if value is None else value}" for name, value in changes.items())
    with audited(grant, Act.SETTING, prefix, said):
        yield


@contextmanager
def audited_undo(grant: Grant, runs: Iterable[ImportRun]) -> Iterator[None]:
    """Undoing an import deletes what it stored, so it is an erasure in each of its spaces."""
    with ExitStack() as entries:
        for run in runs:
            entries.enter_context(audited(grant, Act.ERASE, run.space.name, f"import {run.key}"))
        yield


def audited_forgetting(
    grant: Grant, space: str, memories: Sized, *, erase: bool
) -> AbstractContextManager[None]:
    return audited(grant, Act.ERASE if erase else Act.RETIRE, space, counted(len(memories), "memory"))


@contextmanager
def audited_subtree_erasure(grant: Grant, prefix: str) -> Iterator[None]:
    """A person's prefix often names them. Its entries stay, under a pseudonym that a search for the name finds."""
    with audited(grant, Act.ERASE, prefix, "the space and all under it"):
        yield
    with writing():
        AuditEntry.objects.filter(under(prefix, "space")).update(space=_pseudonym(prefix))


def record(grant: Grant, act: Act, space: str, what: str) -> AuditEntry:
    """For a change that checks its own rights, inside that change's transaction."""
    with writing():
        return AuditEntry.objects.create(
            user=grant.user,
            token_id=grant.token_id,
            token_name=grant.token_name,
            act=act,
            space=space,
            what=what,
        )


@dataclass(frozen=True)
class AuditFilter:
    space: str = ""
    act: str | None = None
    user: str = ""
    token: int | None = None
    since: datetime | None = None
    until: datetime | None = None


def matching(grant: Grant, wanted: AuditFilter) -> QuerySet[AuditEntry]:
    """Latest first."""
    lookups = {
        "act": wanted.act,
        "user": checked_name(wanted.user, "user", required=False),
        "token_id": wanted.token,
        "at__gte": wanted.since and checked_time(wanted.since, "since"),
        "at__lte": wanted.until and checked_time(wanted.until, "until"),
    }
    entries = access.audit_entries_for(grant, wanted.space)
    if prefix := access.allowed_prefix(grant, wanted.space):
        entries |= AuditEntry.objects.filter(space=_pseudonym(prefix))
    return entries.filter(**{lookup: value for lookup, value in lookups.items() if value})


def _pseudonym(prefix: str) -> str:
    """Under the prefix above it, whose admins go on seeing its entries."""
    above, slash, _ = prefix.rpartition("/")
    mark = salted_hmac("audit log", prefix, algorithm="sha256").hexdigest()[:12]
    return f"{above}{slash}(erased {mark})"
