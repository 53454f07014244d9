"""Browsing and searching a space's entities."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from memory.graph import queries
from memory.graph.dossiers import Dossier, dossier_of
from memory.graph.names import key_of
from memory.models import Entity, Memory, Space

MOST_RELATIONS = 500
MOST_MEMORIES = 200


@dataclass(frozen=True)
class EntityRow:
    id: int
    name: str
    kind: str
    memories: int


@dataclass(frozen=True)
class Edge:
    source: str
    relation: str
    target: str
    source_id: int
    target_id: int
    memory_ids: list[int]


@dataclass(frozen=True)
class EntityPage:
    entity: EntityRow
    dossier: Dossier | None
    edges: list[Edge]
    memory_ids: list[int]


def entities_of(memory: Memory) -> list[EntityRow]:
    mentions = queries.mentions().filter(memory=memory).select_related("entity").order_by("entity__key")
    return [row_of(mention.entity) for mention in mentions]


def entity_page(space: Space, entity_id: int) -> EntityPage | None:
    entity = matching(space).filter(id=entity_id).first()
    if entity is None:
        return None
    memory_ids = list(queries.memories_of(entity.id).values_list("id", flat=True)[:MOST_MEMORIES])
    return EntityPage(row_of(entity), dossier_of(entity), edges_of([entity.id]), memory_ids)


def matching(space: Space, query: str = "") -> QuerySet[Entity]:
    """Those whose name holds the query, the most mentioned first."""
    mentioned = Exists(queries.mentions().filter(entity=OuterRef("id")))
    return Entity.objects.filter(mentioned, space=space, key__contains=key_of(query)).order_by(
        "-memories", "key"
    )


def edges_of(entity_ids: Collection[int]) -> list[Edge]:
    """One edge for each relation, however many memories state it."""
    edges: dict[tuple[int, str, int], Edge] = {}
    for relation in queries.relations_of(entity_ids)[:MOST_RELATIONS]:
        subject, target = relation.subject, relation.object
        edge = Edge(subject.name, relation.label, target.name, subject.id, target.id, [])
        key = (subject.id, key_of(relation.label), target.id)
        edges.setdefault(key, edge).memory_ids.append(relation.memory_id)
    return list(edges.values())


def row_of(entity: Entity) -> EntityRow:
    return EntityRow(entity.id, entity.name, entity.kind, entity.memories)
