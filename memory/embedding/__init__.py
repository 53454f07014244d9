"""The embedding and reranking models: fetching, checking, loading and running them."""
