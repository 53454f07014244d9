"""`GET graph`: entities and their relations."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Router, Schema

from console.api.base import grant_of
from memory.access import space_or_none
from memory.browse.graph import search_graph

router = Router(tags=["graph"])


class GraphDossier(Schema):
    text: str
    source_ids: list[int]
    by: str


class GraphEpisode(Schema):
    id: int
    at: datetime
    text: str


class GraphNode(Schema):
    id: int
    name: str
    kind: str
    memories: int
    matched: bool
    dossier: GraphDossier | None
    episodes: list[GraphEpisode]


class GraphEdge(Schema):
    source: str
    relation: str
    target: str
    memory_ids: list[int]


class GraphReply(Schema):
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    generated_at: datetime
    pending: int


@router.get("graph", response=GraphReply)
def graph(request: HttpRequest, space: str, query: str = "", limit: int = 30) -> dict[str, Any]:
    """The entities that a query is about, with their neighbours. An unknown space has none."""
    found = search_graph(space_or_none(grant_of(request), space), query, limit)
    return {
        "nodes": found.nodes,
        "edges": found.edges,
        "generated_at": timezone.now(),
        "pending": found.pending,
    }
