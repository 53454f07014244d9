"""One function per resource finds it for a caller. What lies outside a grant looks as if it did not exist."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from memory.errors import Forbidden, NotFound
from memory.models import Conversation, Entity, ImportRun, Memory, Space, Token
from memory.predicates.limits import IMPORTS_KEPT_DAYS
from memory.predicates.scope import covers, under
from memory.predicates.validation import checked_name, checked_prefix, checked_space_name


@dataclass(frozen=True)
class Grant:
    prefix: str = ""
    read_only: bool = False

    @property
    def covers_all(self) -> bool:
        return not self.prefix


OPERATOR = Grant()
# One space that the caller has already found, or every space of a grant.
Scope = Space | Grant


def require_write(grant: Grant) -> None:
    if grant.read_only:
        raise Forbidden("This token can only read.")


def require_operator(grant: Grant, *, write: bool = False) -> None:
    """For what concerns the whole installation."""
    if not grant.covers_all:
        raise Forbidden("This needs a token that is not limited to a prefix of spaces.")
    if write:
        require_write(grant)


def allowed_name(grant: Grant, name: str, *, write: bool = False, field: str = "space") -> str:
    """The name, if it is well formed and the caller may use it. The answer is the same whether it exists."""
    if not covers(grant.prefix, checked_space_name(name, field)):
        raise Forbidden(f"{field}: this token is limited to {grant.prefix!r} and the spaces under it.")
    if write:
        require_write(grant)
    return name


def allowed_prefix(grant: Grant, prefix: str = "") -> str:
    """The prefix that a listing may cover: the one asked for, narrowed to the grant."""
    prefix = checked_prefix(prefix, "space")
    return grant.prefix if covers(prefix, grant.prefix) else allowed_name(grant, prefix)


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
    require_operator(grant)
    return Token.objects.order_by("-id")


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
