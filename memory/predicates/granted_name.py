"""A space's name that knows the prefix which it was checked against."""

from memory.predicates.scope import covers


class GrantedName(str):
    """The space may be renamed or merged between that check and its lock. It must then be checked again."""

    prefix = ""


def granted(name: str, prefix: str) -> GrantedName:
    checked = GrantedName(name)
    checked.prefix = prefix
    return checked


def may_follow(name: str, to: str) -> bool:
    """A plain name comes from the server itself, which may use every space."""
    return not isinstance(name, GrantedName) or covers(name.prefix, to)
