"""Switching a space's watch on and off, and what it runs under."""

from django.db.models import QuerySet
from django.utils import timezone

from memory.db import writing
from memory.errors import NotFound
from memory.models import Space, Watch
from memory.predicates.scope import under
from memory.recall.defined_profiles import all_for, for_space
from memory.recall.profiles import Profile


def switched_on(prefix: str = "") -> QuerySet[Watch]:
    watches = Watch.objects.filter(under(prefix, "space__name"), enabled=True, space__erased=False)
    return watches.select_related("space").order_by("space__name")


def watch_or_none(space: Space) -> Watch | None:
    return Watch.objects.select_related("space").filter(space=space).first()


def watch_of(space: Space) -> Watch:
    if watch := watch_or_none(space):
        return watch
    raise NotFound(f"The space {space.name!r} has no watch. Switch it on with `holdfast watch on`.")


def switch_on(space: Space, profile: str | None = None, budget: int | None = None) -> Watch:
    """Naming a profile without a budget goes back to that profile's own budget."""
    with writing():
        watch, _ = Watch.objects.select_for_update().get_or_create(
            space=space, defaults={"profile": for_space(space.name).name}
        )
        if profile is not None or budget is not None:
            watch.profile = watch.profile if profile is None else profile
            watch.budget = budget
            for_space(space.name, watch.profile).with_budget(budget)  # Refuses an unknown name or budget.
        watch.enabled, watch.due_at = True, timezone.now()
        watch.save()
    return watch


def switch_off(space: Space) -> None:
    """Its questions, journal and baseline stay."""
    with writing():
        Watch.objects.filter(id=watch_of(space).id).update(enabled=False)


def profile_of(watch: Watch, name: str | None = None) -> Profile:
    """The watch's budget belongs to the watch's profile. Any other runs at its own."""
    if name not in (None, watch.profile):
        return for_space(watch.space.name, name)
    # One that was removed gives way to the default. Its runs are not the watch's own, so the watch goes stale.
    own = {profile.name: profile for profile in all_for(watch.space.name)}.get(watch.profile)
    return (own or for_space(watch.space.name)).with_budget(watch.budget)
