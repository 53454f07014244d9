"""One function per resource finds it for a caller. What lies outside a grant looks as if it did not exist."""

from dataclasses import dataclass

from django.db.models import QuerySet

from memory.errors import Forbidden, NotFound
from memory.models.conversations import Conversation
from memory.models.memories import Memory
from memory.models.spaces import Space
from memory.predicates.scope import covers, under
from memory.predicates.validation import checked_name, checked_prefix, checked_space_name


@dataclass(frozen=True)
class Grant:
    prefix: str = ""
    read_only: bool = False


OPERATOR = Grant()


def require_write(grant: Grant) -> None:
    if grant.read_only:
        raise Forbidden("This token can only read.")


def require_operator(grant: Grant, *, write: bool = False) -> None:
    """For what concerns the whole installation."""
    if grant.prefix:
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


def spaces_for(grant: Grant, prefix: str = "") -> QuerySet[Space]:
    return Space.objects.filter(under(allowed_prefix(grant, prefix)))


def space_or_none(grant: Grant, name: str, *, write: bool = False, field: str = "space") -> Space | None:
    return Space.objects.filter(name=allowed_name(grant, name, write=write, field=field)).first()


def find_space(grant: Grant, name: str, *, write: bool = False) -> Space:
    if space := space_or_none(grant, name, write=write):
        return space
    raise NotFound(f"There is no space {name!r}.")


def find_memory(grant: Grant, memory_id: int, *, write: bool = False) -> Memory:
    """In any state: an erased memory is found as its tombstone."""
    if write:
        require_write(grant)
    memory = Memory.objects.select_related("space", "conversation").filter(id=memory_id).first()
    if memory is None or memory.space.erased or not covers(grant.prefix, memory.space.name):
        raise NotFound(f"There is no memory {memory_id}.")
    return memory


def find_conversation(grant: Grant, space: str, name: str, *, write: bool = False) -> Conversation:
    space, name = allowed_name(grant, space, write=write), checked_name(name, "conversation")
    found = Conversation.objects.select_related("space").filter(space__name=space, name=name, erased=False)
    if conversation := found.first():
        return conversation
    raise NotFound(f"There is no conversation {name!r} in {space!r}.")
