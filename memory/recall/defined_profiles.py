"""The profiles that operators define for a prefix of spaces, and which profile a recall gets."""

import re
from dataclasses import replace

from django.db.models import Q, QuerySet

from memory import hot_queries
from memory.db import writing
from memory.errors import Invalid, NotFound
from memory.models import DefinedProfile, Kind
from memory.predicates.scope import prefixes_of, under
from memory.recall import profiles
from memory.recall.profiles import LIVE, PROFILES, Profile

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
# The numbers that an operator sets besides the budget, and the most that each may be.
LARGEST = {"least_need": 1.0, "price": 10.0, "pinned_share": 1.0, "dossier_share": 1.0}


def for_space(space: str, name: str | None = None) -> Profile:
    """The profile of that name or, without one, the space's default. The longest prefix decides."""
    if name in PROFILES:
        return profiles.named(name)
    defined = _covering(space) if hot_queries.has_profiles(prefixes_of(space)) else []
    if name is None:
        return next((as_profile(row) for row in defined if row.is_default), LIVE)
    if row := next((row for row in defined if row.name == name), None):
        return as_profile(row)
    choices = ", ".join(dict.fromkeys([*PROFILES, *(row.name for row in defined)]))
    raise Invalid("profile", f"there is none named {name[:40]!r}; choose from {choices}")


def all_for(space: str) -> list[Profile]:
    """The built-in ones, then those defined for the space."""
    nearest = {row.name: row for row in reversed(_covering(space))}
    return [*map(profiles.named, PROFILES), *(as_profile(nearest[name]) for name in sorted(nearest))]


def touching(prefix: str) -> QuerySet[DefinedProfile]:
    """Those that apply to some space under the prefix."""
    wanted = Q(prefix__in=prefixes_of(prefix)) | under(prefix, "prefix") if prefix else Q()
    return DefinedProfile.objects.filter(wanted).order_by("prefix", "name")


def as_profile(row: DefinedProfile) -> Profile:
    numbers = {name: getattr(row, name) for name in LARGEST}
    base = profiles.named(row.base).with_budget(row.budget)
    return replace(base, name=row.name, kinds=tuple(row.kinds), **numbers)


def check(draft: DefinedProfile) -> None:
    if not NAME.fullmatch(draft.name):
        raise Invalid("name", "takes up to 64 small letters, digits, hyphens and underscores")
    if draft.name in PROFILES:
        raise Invalid("name", f"{draft.name!r} is built in. Choose another, and make that the default")
    if draft.base not in PROFILES:
        raise Invalid("base", f"must be one of {', '.join(PROFILES)}")
    for name, largest in LARGEST.items():
        if not 0 <= getattr(draft, name) <= largest:
            raise Invalid(name, f"must be from 0 to {largest:g}")
    if draft.pinned_share + draft.dossier_share > 1:
        raise Invalid("dossier_share", "and the pins' share must not add up to more than 1")
    if not set(draft.kinds) <= set(Kind.values):
        raise Invalid("kinds", f"must be among {', '.join(Kind.values)}")
    if not as_profile(draft).needs_query and draft.is_default:
        raise Invalid("is_default", "is for prompts, and a profile based on `opening` takes no query")


def save(draft: DefinedProfile) -> None:
    """It takes the place of the prefix's profile of that name and, as a default, of the prefix's default."""
    check(draft)
    settings = {name: getattr(draft, name) for name in ("base", "budget", "kinds", "is_default", *LARGEST)}
    with writing():
        if draft.is_default:
            DefinedProfile.objects.filter(prefix=draft.prefix).update(is_default=False)
        DefinedProfile.objects.update_or_create(prefix=draft.prefix, name=draft.name, defaults=settings)


def carried(old: str, new: str, *, with_default: bool) -> list[DefinedProfile]:
    """Unsaved copies, so that a space that moves can still be asked under each of its profiles."""
    nearest = {row.name: row for row in reversed(_covering(old))}
    known, default = {row.name for row in _covering(new)}, for_space(old).name
    keeps_default = with_default and not DefinedProfile.objects.filter(prefix=new, is_default=True).exists()
    copies = [row for name, row in nearest.items() if name not in known]
    for row in copies:
        row.pk, row.prefix, row.is_default = None, new, keeps_default and row.name == default
    return copies


def remove(prefix: str, name: str) -> None:
    with writing():
        if not DefinedProfile.objects.filter(prefix=prefix, name=name).delete()[0]:
            raise NotFound(f"There is no profile {name[:64]!r} for that prefix.")


def _covering(space: str) -> list[DefinedProfile]:
    rows = DefinedProfile.objects.filter(prefix__in=prefixes_of(space))
    return sorted(rows, key=lambda row: -len(row.prefix))
