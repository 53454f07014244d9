"""The background work that keeps every space's map up to date."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from threadpoolctl import threadpool_limits

from memory import leases
from memory.index.backlog import awaiting_vectors
from memory.intake import inbox
from memory.jobs import wake
from memory.map import layout, placing, store
from memory.map.isolation import run_in_subprocess
from memory.map.layout import Result
from memory.models import Space, SpaceMap

# Up to this many memories take less time to lay out than a process takes to start.
MOST_IN_PROCESS = 400
# Of thousands of spaces, few are ever looked at. The others get a map when their page is first opened.
DRAWN_UNASKED = 20

_ROUND_SECONDS = 0.5
_SPACES_AT_ONCE = 100
_LEASE_SECONDS = 120
_RENEW_SECONDS = 20
_AFTER_FAILURE = timedelta(minutes=5)
# While this many entries wait, a layout would be out of date when it ends, and would slow their flush.
_FLOOD = 200
_AFTER_FLOOD = timedelta(seconds=15)
# A long flood still gets a fresh layout each time it has added this many times what was laid out.
_OUTGROWN = 4


class LeaseLost(RuntimeError):
    pass


def lay_out() -> bool:
    """One round: place new memories, then draw the maps that are owed. True if more is ready now."""
    basis = layout.wanted_basis()
    if not Space.objects.filter(_behind() | _to_draw(basis)).exists():
        return False
    more = _each(Space.objects.filter(_behind()), _place)
    more |= _each(Space.objects.filter(_to_draw(basis)), _draw)
    if more:
        # Many maps may be owed at once, after a change of model. They get half a core, not a whole one.
        time.sleep(_ROUND_SECONDS)
    return more


def ask_for(space: Space) -> None:
    """Someone wants to see this map. Once it exists, it is kept up to date like any other."""
    if not SpaceMap.objects.filter(space=space).exists():
        store.create(space)
        wake("map")


def _behind() -> Q:
    return Q(spacemap__layout__gt=0) & ~Q(spacemap__generation=F("generation"))


def _to_draw(basis: str) -> Q:
    now = timezone.now()
    owed = Q(spacemap__due_at__lte=now) | Q(spacemap__names_owed=True)
    if basis:
        # Without a model, a map that was drawn with one is better than any that could be drawn now.
        owed |= ~Q(spacemap__basis=basis) & Q(spacemap__rests_until__lte=now)
    busiest = Space.objects.filter(generation__gt=0).order_by("-generation", "id")[:DRAWN_UNASKED]
    return Q(spacemap__isnull=True, pk__in=busiest.values("pk")) | (Q(spacemap__isnull=False) & owed)


def _each(spaces: QuerySet[Space], work: Callable[[Space], bool]) -> bool:
    """Those that have waited longest go first; of the spaces with no map yet, the busiest."""
    deadline = time.monotonic() + _ROUND_SECONDS
    in_turn = spaces.order_by(F("spacemap__touched_at").asc(nulls_first=True), "-generation")
    batch = list(in_turn[:_SPACES_AT_ONCE])
    more, served = False, []
    for space in batch:
        if time.monotonic() > deadline:
            break
        more |= work(space)
        served.append(space.id)
    others_wait = len(served) < len(batch) or len(batch) == _SPACES_AT_ONCE
    if others_wait:
        store.count_turns(served)  # Or those that wrote nothing would be first again.
    return more or others_wait


def _place(space: Space) -> bool:
    """Not beside a long backlog, for which the embedder needs the cores."""
    return not _is_being_embedded(space) and placing.catch_up(space)


def _draw(space: Space) -> bool:
    with leases.lease(f"map:{space.id}", _LEASE_SECONDS) as held:
        # Asked again under the lease: another worker may have just finished.
        owed = Space.objects.filter(_to_draw(layout.wanted_basis()), pk=space.pk).first() if held else None
        if not held or not owed:
            return False
        store.create(owed)
        space_map = SpaceMap.objects.filter(space=owed).first()
        only_names = space_map is not None and space_map.names_owed
        if space_map and not only_names and _is_flooded(space_map):
            layout.postpone(owed, _AFTER_FLOOD)
            return False
        try:
            (layout.rename if only_names else layout.lay_out)(owed, partial(_run, held))
        except LeaseLost:
            return False
        except Exception:
            # Or this space would be first in line, and fail, in every round.
            layout.postpone(owed, _AFTER_FAILURE)
            raise
    # What arrived during the layout lost its place with the old map.
    latest = Space.objects.filter(pk=space.pk).first()
    return latest is not None and _place(latest)


def _is_flooded(space_map: SpaceMap) -> bool:
    waiting = inbox.backlog(inbox.owed().filter(space_id=space_map.space_id)).pending
    is_filling = waiting >= _FLOOD and space_map.drift < space_map.laid_count * _OUTGROWN
    return is_filling or _is_being_embedded(space_map.space)


def _is_being_embedded(space: Space) -> bool:
    return awaiting_vectors(space)[:_FLOOD].count() == _FLOOD


def _run(held: leases.HeldLease, work: Callable[[], Result], size: int) -> Result:
    if size <= MOST_IN_PROCESS:
        return _run_here(work)
    renewed = time.monotonic()

    def meanwhile() -> None:
        nonlocal renewed
        if time.monotonic() - renewed > _RENEW_SECONDS:
            if not held.renew():
                raise LeaseLost(held.name)
            renewed = time.monotonic()
        _each(Space.objects.filter(_behind()), _place)

    return run_in_subprocess(work, meanwhile)


def _run_here(work: Callable[[], Result]) -> Result:
    # OpenMP's threads spin while they wait for each other, which on a busy machine is most of the time.
    import sklearn.manifold  # noqa: F401  The limit reaches only the libraries that are loaded.

    with threadpool_limits(1):
        return work()
