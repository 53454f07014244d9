"""The part of a space's graph that a query is about."""

from dataclasses import dataclass

from memory.errors import Invalid
from memory.graph import building, queries
from memory.graph.dossiers import Dossier, dossier_of
from memory.graph.entities import Edge, edges_of, matching
from memory.graph.names import key_of
from memory.graph.widen import starting_points
from memory.intake import inbox
from memory.models import Entity, Kind, Memory, Space
from memory.predicates.redaction import clean
from memory.recall.profiles import Profile
from memory.recall.request import RecallRequest
from memory.recall.search import search

BY_MEANING = Profile("graph", budget=2_000, limit=10, snippet=400, timeout=5.0)
MOST_NODES = 200
DOSSIERS = 5
EPISODES = 5
CATCH_UP_BATCHES = 2


@dataclass(frozen=True)
class Node:
    id: int
    name: str
    kind: str
    memories: int
    matched: bool
    dossier: Dossier | None
    # For a file that the query names: the latest conversations that changed it.
    episodes: list[Memory]


@dataclass(frozen=True)
class Subgraph:
    nodes: list[Node]
    edges: list[Edge]
    # Entries in the inbox, and changed memories that the graph has yet to take in.
    pending: int = 0


def search_graph(space: Space | None, query: str, limit: int) -> Subgraph:
    """The entities that the query names, and their neighbours. With no query, the most mentioned ones."""
    if not 1 <= limit <= MOST_NODES:
        raise Invalid("limit", f"must be from 1 to {MOST_NODES}")
    if space is None:
        return Subgraph([], [])
    pending = inbox.pending_count([space.name])
    if building.catch_up(space.id, CATCH_UP_BATCHES):
        pending += building.backlog(space)
    matched = {entity.id: entity for entity in _matches(space, clean(query).strip(), limit)}
    ids, edges = list(matched), []
    for edge in edges_of(ids):
        new = {edge.source_id, edge.target_id} - set(ids)
        if len(ids) + len(new) <= limit:
            ids += new
            edges.append(edge)
    entities = Entity.objects.in_bulk(ids)
    with_dossier = list(matched)[:DOSSIERS]
    nodes = [
        Node(
            e.id,
            e.name,
            e.kind,
            e.memories,
            e.id in matched,
            *(_about(e) if e.id in with_dossier else (None, [])),
        )
        for entity_id in ids
        if (e := entities.get(entity_id))
    ]
    return Subgraph(nodes, edges, pending)


def _about(entity: Entity) -> tuple[Dossier | None, list[Memory]]:
    return dossier_of(entity), list(queries.memories_of(entity.id).filter(kind=Kind.EPISODE)[:EPISODES])


def _matches(space: Space, query: str, limit: int) -> list[Entity]:
    if not query:
        return list(matching(space)[:limit])
    named = list(matching(space).filter(id__in=[entity.id for entity in queries.named_by(space, query)]))
    if key_of(query):
        named += [entity for entity in matching(space, query)[:limit] if entity not in named]
    if named:
        return named[:limit]
    hits = [
        hit.memory.id
        for hit in search(BY_MEANING, RecallRequest(space.name, query)).candidates
        if hit.fate is None
    ]
    return [step.entity for step in starting_points(space, "", hits)][:limit]
