"""From a query and its best hits to the memories that lie beside them in the graph."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from memory.graph import queries
from memory.graph.names import NOBODY
from memory.models import Entity, Memory, Space

STARTS = 8
NEIGHBOURS = 8
RELATIONS = 60
PER_ENTITY = 10
# An entity in more memories than this, such as a speaker, says nothing of any two of them.
HUB = 150
FROM_A_HIT = 0.7
ONE_RELATION_AWAY = 0.6


@dataclass(frozen=True)
class Reached:
    memory_id: int
    weight: float
    via: str


@dataclass(frozen=True)
class EntityStep:
    entity: Entity
    weight: float
    via: str


def widen(space: Space, query: str, seed_ids: Sequence[int], limit: int = 30) -> list[Reached]:
    """Current memories other than the seeds, best first."""
    starts = starting_points(space, query, seed_ids)
    relations, neighbours = _one_relation_away(starts)
    found = list(relations)
    for step in [*starts, *neighbours]:
        if step.entity.memories <= HUB:
            # Filter first: the seeds must not use up an entity's share.
            latest = queries.memories_of(step.entity.id).exclude(id__in=seed_ids).values_list("id", flat=True)
            weight = step.weight * _particularity(step.entity)
            found += [Reached(memory_id, weight, step.via) for memory_id in latest[:PER_ENTITY]]
    best: dict[int, Reached] = {}
    for reached in sorted(found, key=lambda reached: (-reached.weight, -reached.memory_id)):
        if reached.memory_id not in seed_ids:
            best.setdefault(reached.memory_id, reached)
    return list(best.values())[:limit]


def links_of(memory: Memory, limit: int = 24) -> list[Reached]:
    """Memories that share an entity with this one, or are one relation away."""
    return widen(memory.space, "", [memory.id], limit)


def starting_points(space: Space, query: str, seed_ids: Sequence[int]) -> list[EntityStep]:
    """The entities that the query names, then those of the hits, in the hits' order."""
    steps = {entity.id: EntityStep(entity, 1.0, entity.name) for entity in queries.named_by(space, query)}
    rank = {memory_id: index for index, memory_id in enumerate(seed_ids)}
    of_hits = queries.mentions().filter(memory_id__in=seed_ids, entity__space=space).select_related("entity")
    for mention in sorted(of_hits, key=lambda m: (rank[m.memory_id], m.entity.memories, m.entity.key)):
        if mention.entity.key not in NOBODY and mention.entity.memories <= HUB:
            steps.setdefault(mention.entity_id, EntityStep(mention.entity, FROM_A_HIT, mention.entity.name))
    return list(steps.values())[:STARTS]


def _one_relation_away(starts: list[EntityStep]) -> tuple[list[Reached], list[EntityStep]]:
    """The memories that state the starts' relations, and the entities at their other ends."""
    weights = {step.entity.id: step.weight for step in starts}
    stated: list[Reached] = []
    neighbours: dict[int, EntityStep] = {}
    for relation in queries.relations_of(weights)[:RELATIONS]:
        weight = max(weights.get(relation.subject_id, 0), weights.get(relation.object_id, 0))
        via = f"{relation.subject.name} {relation.label} {relation.object.name}"
        stated.append(Reached(relation.memory_id, weight, via))
        for end in (relation.subject, relation.object):
            if end.id not in weights and end.key not in NOBODY:
                neighbours.setdefault(end.id, EntityStep(end, weight * ONE_RELATION_AWAY, via))
    return stated, sorted(neighbours.values(), key=lambda step: -step.weight)[:NEIGHBOURS]


def _particularity(entity: Entity) -> float:
    """1 for an entity in one memory, a half at about 150."""
    return 1 / (1 + math.log(max(entity.memories, 1)) / 5)
