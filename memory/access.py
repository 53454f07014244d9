"""One function per resource finds it for a caller. What lies outside a grant looks as if it did not exist."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from memory import hot_queries
from memory.errors import Conflict, Forbidden, NotFound
from memory.models import AuditEntry, Conversation, Entity, ImportRun, Memory, Space, Token
from memory.predicates.granted_name import granted
from memory.predicates.limits import IMPORTS_KEPT_DAYS
from memory.predicates.scope import covers, under
from memory.predicates.validation import checked_name, checked_prefix, checked_space_name


@dataclass(frozen=True)
class Grant:
    """What a caller may do, and who it is. The defaults are those of the server's own command line."""

    prefix: str = ""
    read_only: bool = False
    erases: bool = True
    exports: bool = True
    configures: bool = True
    # Whether it manages the users and tokens of its prefix, and reads their audit log.
    admin: bool = True
    expires_at: datetime | None = None
    # The console's user, or the token's owner.
    user: str = ""
    token_id: int | None = None
    token_name: str = ""

    @property
    def covers_all(self) -> bool:
        return not self.prefix

    @property
    def may_erase(self) -> bool:
        return self.erases and not self.read_only

    @property
    def may_configure(self) -> bool:
        """Never under a prefix: a limit that its own writers could lift would be none."""
        return self.configures and self.covers_all and not self.read_only

    @property
    def holder(self) -> str:
        """As a refusal names it."""
        return "your account" if self.user and self.token_id is None else "this token"

    def lacks(self, other: "Grant") -> str:
        """A right that the other has and this one has not. Empty if the other is no wider."""
        rights = {
            f"use {repr(other.prefix) if other.prefix else 'every space'}": covers(self.prefix, other.prefix),
            "write": other.read_only or not self.read_only,
            "erase": self.may_erase or not other.may_erase,
            "export": self.exports or not other.exports,
            "change settings": self.may_configure or not other.may_configure,
            "manage users and tokens": self.admin or not other.admin,
        }
        return next((right for right, held in rights.items() if not held), "")


OPERATOR = Grant()
# One space that the caller has already found, or every space of a grant.
Scope = Space | Grant


def require_write(grant: Grant) -> None:
    if grant.read_only:
        raise Forbidden(f"{grant.holder.capitalize()} can only read.")


def require_erase(grant: Grant) -> None:
    require_write(grant)
    if not grant.erases:
        raise Forbidden(f"{grant.holder.capitalize()} may not erase. It may retire a memory.")


def require_export(grant: Grant) -> None:
    if not grant.exports:
        raise Forbidden(f"{grant.holder.capitalize()} may not export.")


def require_configure(grant: Grant) -> None:
    require_operator(grant, write=True)
    if not grant.configures:
        raise Forbidden("Only an admin may change settings.")


def require_admin(grant: Grant, *, write: bool = False) -> None:
    if not grant.admin:
        raise Forbidden(f"This needs an admin, and {grant.holder} is not one.")
    if write:
        require_write(grant)


def require_operator(grant: Grant, *, write: bool = False) -> None:
    """For what concerns the whole installation."""
    if not grant.covers_all:
        raise Forbidden(f"This concerns all spaces, and {grant.holder} is limited to a prefix.")
    if write:
        require_write(grant)


def allowed_name(grant: Grant, name: str, *, write: bool = False, field: str = "space") -> str:
    """What the space of this name is called now. After a renaming or a merge, the grant must cover both names."""
    current = hot_queries.name_after(covered_name(grant, name, write=write, field=field)) or name
    if not covers(grant.prefix, current):
        raise Forbidden(f"{field}: {name!r} has moved to a name that {grant.holder} does not cover.")
    return granted(current, grant.prefix)


def present_name(grant: Grant, name: str, *, write: bool = True) -> str:
    """For erasing or exporting all under a name: an old one may now lead to far more than its caller has in mind."""
    if (current := allowed_name(grant, name, write=write)) != name:
        raise Conflict(
            f"{name!r} is an old name of {current!r}. Use its present name. To reach the spaces that are still under "
            "the old one, drop that name on the Spaces page first."
        )
    return name


def covered_name(grant: Grant, name: str, *, write: bool = False, field: str = "space") -> str:
    """The name, if it is well formed and the caller may use it. The answer is the same whether it exists."""
    if not covers(grant.prefix, checked_space_name(name, field)):
        raise Forbidden(f"{field}: {grant.holder} is limited to {grant.prefix!r} and the spaces under it.")
    if write:
        require_write(grant)
    return name


def allowed_prefix(grant: Grant, prefix: str = "") -> str:
    """The prefix that a listing may cover: the one asked for, narrowed to the grant."""
    prefix = checked_prefix(prefix, "space")
    return grant.prefix if covers(prefix, grant.prefix) else covered_name(grant, prefix)


def within(scope: Scope) -> Q:
    """A filter for rows that have a `space`. An erased space's rows stay until its purge has run."""
    if isinstance(scope, Space):
        return Q(space_id=scope.id)
    return under(scope.prefix, "space__name") & Q(space__erased=False)


def spaces_for(grant: Grant, prefix: str = "") -> QuerySet[Space]:
    return Space.objects.filter(under(allowed_prefix(grant, prefix)))


def memories_for(grant: Grant) -> QuerySet[Memory]:
    return Memory.objects.select_related("space").filter(within(grant))


def conversations_for(scope: Scope) -> QuerySet[Conversation]:
    return Conversation.objects.filter(within(scope), erased=False)


def imports_for(grant: Grant) -> QuerySet[ImportRun]:
    return ImportRun.objects.select_related("space").filter(within(grant))


def tokens_for(grant: Grant) -> QuerySet[Token]:
    require_admin(grant)
    return Token.objects.filter(under(grant.prefix, "prefix")).order_by("-id")


def audit_entries_for(grant: Grant, prefix: str = "") -> QuerySet[AuditEntry]:
    require_admin(grant)
    return AuditEntry.objects.filter(under(allowed_prefix(grant, prefix), "space")).order_by("-id")


def space_or_none(grant: Grant, key: str | int, *, write: bool = False) -> Space | None:
    """By its name or its id."""
    wanted = Q(id=key) if isinstance(key, int) else Q(name=allowed_name(grant, key))
    if write:
        require_write(grant)
    return spaces_for(grant).filter(wanted).first()


def find_space(grant: Grant, key: str | int, *, write: bool = False) -> Space:
    if space := space_or_none(grant, key, write=write):
        return space
    raise NotFound(f"There is no space {key!r}.")


def find_memory(grant: Grant, memory_id: int, *, write: bool = False) -> Memory:
    """In any state: an erased memory is found as its tombstone."""
    if write:
        require_write(grant)
    if memory := memories_for(grant).select_related("conversation").filter(id=memory_id).first():
        return memory
    raise NotFound(f"There is no memory {memory_id}.")


def find_conversation(grant: Grant, key: tuple[str, str] | int, *, write: bool = False) -> Conversation:
    """By its space's name and its own, or by its id."""
    if isinstance(key, int):
        wanted, described = Q(id=key), str(key)
    else:
        space, name = allowed_name(grant, key[0]), checked_name(key[1], "conversation")
        wanted, described = Q(space__name=space, name=name), f"{name!r} in {space!r}"
    if write:
        require_write(grant)
    if conversation := conversations_for(grant).select_related("space").filter(wanted).first():
        return conversation
    raise NotFound(f"There is no conversation {described}.")


def find_import(grant: Grant, key: str, *, write: bool = False) -> list[ImportRun]:
    """Its part in each space that the caller may use."""
    if write:
        require_write(grant)
    if runs := list(imports_for(grant).filter(key=checked_name(key, "id"))):
        return runs
    raise NotFound(f"There is no import {key!r}. It stored nothing, or is over {IMPORTS_KEPT_DAYS} days old.")


def find_entity(grant: Grant, entity_id: int) -> Entity:
    if entity := Entity.objects.select_related("space").filter(within(grant), id=entity_id).first():
        return entity
    raise NotFound(f"There is no entity {entity_id}.")


def find_token(grant: Grant, token_id: int) -> Token:
    if token := tokens_for(grant).filter(id=token_id).first():
        return token
    raise NotFound(f"There is no token {token_id}.")
