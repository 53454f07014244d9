"""An operator's word that a lane's empty turns are expected."""

from memory.db import receipts_alias, writing
from memory.models.lanes import LaneMute
from memory.predicates.limits import checked_lane


def mute(lane: str) -> None:
    with writing(receipts_alias()):
        LaneMute.objects.get_or_create(lane=checked_lane(lane))


def unmute(lane: str) -> None:
    with writing(receipts_alias()):
        LaneMute.objects.filter(lane=checked_lane(lane)).delete()


def muted_lanes() -> set[str]:
    return set(LaneMute.objects.values_list("lane", flat=True))
