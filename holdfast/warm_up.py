"""What a web process loads before its first request, so that no recall pays for it."""

from django.urls import get_resolver

from memory.index import embedder, reranker


def warm_up() -> None:
    _ = get_resolver().url_patterns
    reranker.current()
    if model := embedder.current():
        model.embed_query("warm")
