"""Which entities are owed a model's digest, and the keeping of it. Extraction does the asking."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from memory.db import writing
from memory.graph import reading
from memory.graph.dossiers import FEWEST_STATEMENTS
from memory.models.graph import Entity
from memory.models.memories import Memory
from memory.models.spaces import Space
from memory.predicates.due import has_lasted

# Facts come in bursts, and each digest costs a call.
SETTLING = timedelta(minutes=30)


def next_owed() -> Entity | None:
    owed = Entity.objects.filter(has_lasted("digest_owed_since", timezone.now(), SETTLING))
    return owed.filter(memories__gte=FEWEST_STATEMENTS).order_by("-memories", "id").first()


def keep(entity: Entity, digest: str, source_ids: Sequence[int], shown_ids: Sequence[int]) -> None:
    """Stores the digest, unless something that the model was shown has ended meanwhile."""
    with writing():
        Space.objects.select_for_update(no_key=True).filter(id=entity.space_id).first()
        if Memory.objects.filter(reading.holds(), id__in=shown_ids).count() == len(shown_ids):
            Entity.objects.filter(id=entity.id).update(
                digest=digest, digest_sources=list(source_ids), digest_owed_since=None
            )


def pass_over(entity: Entity) -> None:
    """The composed dossier stands in until the entity gains another fact."""
    with writing():
        Entity.objects.filter(id=entity.id).update(digest="", digest_sources=[], digest_owed_since=None)


def put_off(entity: Entity) -> None:
    with writing():
        Entity.objects.filter(id=entity.id).update(digest_owed_since=timezone.now())
