"""A space's lock, generation, names and settings, and how much it has taken in today."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.conf import settings
from django.db.models import Q, Sum
from django.utils import timezone
from more_itertools import map_reduce

from memory import hot_queries
from memory.db import writing
from memory.errors import Forbidden, Invalid, NotFound
from memory.models import DailyLog, FormerName, Memory, Space, SpaceSetting, State
from memory.predicates.ceiling import Day, check_captured
from memory.predicates.granted_name import may_follow
from memory.predicates.limits import SETTING_RANGES
from memory.predicates.scope import prefixes_of, under
from memory.predicates.validation import checked_prefix, checked_space_name


@dataclass(frozen=True)
class SpaceSettings:
    daily_ceiling: int
    quotes: bool = True
    # Days after their capture at which messages lose their content. 0 keeps them.
    message_days: int = 0


def lock_for_write(name: str) -> Space:
    """Inside a transaction: the named space, made if this is its first write, under its lock."""
    checked_space_name(name)
    wanted = name
    while not (found := hot_queries.spaces_named([wanted], lock=True)):
        # Asked only now: it may have been renamed or merged while this waited for its lock.
        if (later := hot_queries.name_after(wanted)) is None:
            return Space.objects.select_for_update(no_key=True).get_or_create(name=str(wanted))[0]
        if not may_follow(name, later):
            raise Forbidden("space: it has just moved to a name that this caller may not use.")
        wanted = later
    return found[0]


def current_name(name: str) -> str:
    """The name itself, unless it is a space's old one. A caller's names go through `access.allowed_name`."""
    later = hot_queries.name_after(name)
    return later if later and may_follow(name, later) else name


def former_names(space: Space) -> list[str]:
    return list(FormerName.objects.filter(space=space).order_by("name").values_list("name", flat=True))


def rename(locked: Space, name: str) -> None:
    """Inside a transaction. The old name's settings stay too, for the spaces under it."""
    if carried := _carried_settings(locked.name, name):
        carried.save()
    Space.objects.filter(id=locked.id).update(name=name)
    FormerName.objects.filter(name=name).delete()
    leave_name(locked, locked)


def leave_name(old: Space, leading_to: Space) -> None:
    """Inside a transaction: the name in `old`, and those before it, lead to this space from now on."""
    FormerName.objects.filter(space=old).update(space=leading_to)
    merged_id = None if old == leading_to else old.id
    FormerName.objects.update_or_create(name=old.name, defaults={"space": leading_to, "merged_id": merged_id})


def release_names(which: Q) -> None:
    with writing():
        FormerName.objects.filter(which).delete()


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


def mark_changed(space_id: int, memory_ids: Iterable[int]) -> list[int]:
    """Inside a transaction: take the space's lock and mark these as changed. Returns those that are not erased."""
    locked = lock(space_id)
    found = Memory.objects.filter(id__in=list(memory_ids)).exclude(state=State.ERASED)
    ids = [memory_id for memory_id, owner in found.values_list("id", "space_id") if owner == space_id]
    if ids:
        Memory.objects.filter(id__in=ids).update(changed=next_generation(locked))
    return ids


def store_standing(judged: Iterable[Memory]) -> None:
    """Beside `mark_changed`, for memories that were stored before a model could judge them."""
    # Most share one verdict, and `bulk_update` would take longer to spell that out for each.
    by_verdict = map_reduce(
        judged, lambda each: (each.standing, tuple(each.standing_spans)), lambda each: each.id
    )
    for (standing, spans), ids in by_verdict.items():
        Memory.objects.filter(id__in=ids).update(standing=standing, standing_spans=list(spans))


def day_of(space_name: str) -> Day:
    date = timezone.localdate()
    size = DailyLog.objects.filter(space__name=space_name, day=date).aggregate(size=Sum("size"))["size"]
    return Day(date, size or 0, settings_of(space_name).daily_ceiling)


def count_captured(locked: Space, size: int) -> None:
    """Inside a transaction, which fails if the day's messages would pass their limit."""
    size_today = hot_queries.add_captured(locked.id, timezone.localdate(), size)
    check_captured(size_today, lambda: settings_of(locked.name).daily_ceiling)


def busy_days() -> dict[str, Day]:
    """By name, the spaces that have taken in anything today, the fullest first."""
    date = timezone.localdate()
    logs = DailyLog.objects.filter(day=date, space__erased=False)
    sizes = dict(logs.values_list("space__name").annotate(total=Sum("size")))
    days = {name: Day(date, sizes[name], own.daily_ceiling) for name, own in settings_of_each(sizes).items()}
    return dict(sorted(days.items(), key=lambda item: -item[1].size / item[1].ceiling))


def settings_of(name: str) -> SpaceSettings:
    return _resolve(
        name, {row.prefix: row for row in SpaceSetting.objects.filter(prefix__in=prefixes_of(name))}
    )


def settings_of_each(names: Iterable[str]) -> dict[str, SpaceSettings]:
    rows = {row.prefix: row for row in SpaceSetting.objects.all()}
    return {name: _resolve(name, rows) for name in names}


def settings_if_renamed(old: str, new: str) -> SpaceSettings:
    rows = {row.prefix: row for row in SpaceSetting.objects.filter(prefix__in=prefixes_of(new))}
    carried = _carried_settings(old, new)
    return _resolve(new, rows | ({new: carried} if carried else {}))


def _carried_settings(old: str, new: str) -> SpaceSetting | None:
    """A space's own settings go with it, unless the new name has some, or they would reach other spaces."""
    own = SpaceSetting.objects.filter(prefix=old).values(*SETTING_RANGES).first()
    others = Space.objects.filter(under(new)).exclude(name=old)
    if own is None or others.exists() or SpaceSetting.objects.filter(prefix=new).exists():
        return None
    return SpaceSetting(prefix=new, **own)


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
