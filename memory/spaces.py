"""A space's lock, generation and settings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import connection

from memory import sql
from memory.db import writing
from memory.errors import Invalid, NotFound
from memory.models.spaces import Space, SpaceSetting
from memory.predicates.limits import checked_prefix, checked_space_name
from memory.predicates.scope import prefixes_of

SETTING_RANGES = {"quotes": (0, 1), "daily_ceiling": (1, 2**50), "message_days": (0, 36_500)}


@dataclass(frozen=True)
class SpaceSettings:
    daily_ceiling: int
    quotes: bool = True
    # Days after their capture at which messages lose their content. 0 keeps them.
    message_days: int = 0


def lock_for_write(name: str) -> Space:
    """Inside a transaction: the named space, made if this is its first write, under its lock."""
    checked_space_name(name)
    locking = " FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
    if found := sql.first(Space, f"name = %s{locking}", [name]):
        return found
    return Space.objects.select_for_update(no_key=True).get_or_create(name=name)[0]


def lock(space_id: int) -> Space:
    """Inside a transaction: the space under its lock."""
    try:
        return Space.objects.select_for_update(no_key=True).get(id=space_id)
    except Space.DoesNotExist:
        raise NotFound("The space was erased.") from None


def next_generation(locked: Space) -> int:
    locked.generation += 1
    Space.objects.filter(id=locked.id).update(generation=locked.generation)
    return locked.generation


def settings_of(name: str) -> SpaceSettings:
    return _resolve(
        name, {row.prefix: row for row in SpaceSetting.objects.filter(prefix__in=prefixes_of(name))}
    )


def settings_of_each(names: Iterable[str]) -> dict[str, SpaceSettings]:
    rows = {row.prefix: row for row in SpaceSetting.objects.all()}
    return {name: _resolve(name, rows) for name in names}


def _resolve(name: str, rows: dict[str, SpaceSetting]) -> SpaceSettings:
    resolved = SpaceSettings(daily_ceiling=settings.HOLDFAST.daily_ceiling)
    for row in (rows[prefix] for prefix in prefixes_of(name) if prefix in rows):
        given = {field: getattr(row, field) for field in SETTING_RANGES}
        resolved = replace(resolved, **{field: value for field, value in given.items() if value is not None})
    return resolved


def configure(prefix: str, **changes: int | bool | None) -> None:
    """Change settings for a space and those under it. None goes back to what is inherited."""
    prefix = checked_prefix(prefix, "space")
    for field, value in changes.items():
        least, most = SETTING_RANGES[field]
        if value is not None and not least <= value <= most:
            raise Invalid(field, f"must be from {least} to {most:,}")
    with writing():
        SpaceSetting.objects.update_or_create(prefix=prefix, defaults=changes)
