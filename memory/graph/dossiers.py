"""An entity's dossier with its sources: a model's if one is fresh, else composed from the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from memory.db import writing
from memory.graph import queries
from memory.graph.widen import starting_points
from memory.models import STATEMENT_KINDS, Entity, Memory, Space, in_force
from memory.predicates.due import has_lasted

LONGEST = 600
# With fewer statements than this, a dossier would only repeat them.
FEWEST_STATEMENTS = 3
MOST_STATEMENTS = 30

# Facts come in bursts, and each dossier costs a call.
SETTLING = timedelta(minutes=30)


@dataclass(frozen=True)
class Dossier:
    entity_id: int
    entity: str
    text: str
    source_ids: tuple[int, ...]
    at: datetime
    by: str


def dossiers_for(space: Space, query: str, seed_ids: Sequence[int] = (), limit: int = 3) -> list[Dossier]:
    dossiers: list[Dossier] = []
    for step in starting_points(space, query, seed_ids):
        if len(dossiers) < limit and (dossier := dossier_of(step.entity)):
            dossiers.append(dossier)
    return dossiers


def dossier_of(entity: Entity) -> Dossier | None:
    return _written(entity) or _composed(entity)


def statements_about(entity: Entity) -> QuerySet[Memory]:
    """Notes and facts only: a quote is evidence, and a dossier would present it as a fact."""
    return queries.memories_of(entity.id).filter(kind__in=STATEMENT_KINDS)[:MOST_STATEMENTS]


def next_owed() -> Entity | None:
    owed = Entity.objects.filter(has_lasted("dossier_owed_since", timezone.now(), SETTLING))
    return owed.filter(memories__gte=FEWEST_STATEMENTS).order_by("-memories", "id").first()


def keep(entity: Entity, dossier: str, source_ids: Sequence[int], shown_ids: Sequence[int]) -> None:
    """Stores the dossier, unless something that the model was shown has ended meanwhile."""
    with writing():
        Space.objects.select_for_update(no_key=True).filter(id=entity.space_id).first()
        if Memory.objects.filter(in_force(), id__in=shown_ids).count() == len(shown_ids):
            Entity.objects.filter(id=entity.id).update(
                dossier=dossier, dossier_sources=list(source_ids), dossier_owed_since=None
            )


def pass_over(entity: Entity) -> None:
    """The composed dossier stands in until the entity gains another fact."""
    with writing():
        Entity.objects.filter(id=entity.id).update(dossier="", dossier_sources=[], dossier_owed_since=None)


def put_off(entity: Entity) -> None:
    with writing():
        Entity.objects.filter(id=entity.id).update(dossier_owed_since=timezone.now())


def _written(entity: Entity) -> Dossier | None:
    if not entity.dossier:
        return None
    sources = Memory.objects.filter(in_force(), id__in=entity.dossier_sources)
    dates = list(sources.values_list("at", flat=True))
    if len(dates) < len(entity.dossier_sources):
        return None
    return Dossier(entity.id, entity.name, entity.dossier, tuple(entity.dossier_sources), max(dates), "model")


def _composed(entity: Entity) -> Dossier | None:
    statements = list(statements_about(entity))
    if len(statements) < FEWEST_STATEMENTS:
        return None
    text, used = "", []
    for memory in statements:
        # Whole statements only: cutting one short could turn its meaning.
        longer = f"{text} · {' '.join(memory.text.split())}".removeprefix(" · ")
        if len(longer) <= LONGEST:
            text = longer
            used.append(memory)
    if not used:
        return None
    return Dossier(entity.id, entity.name, text, tuple(memory.id for memory in used), used[0].at, "record")
