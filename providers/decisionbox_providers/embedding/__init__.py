"""Embedders. Importing this loads no vendor's SDK and no model."""

from decisionbox_providers.embedding.builtin import BUILT_IN
from decisionbox_providers.embedding.providers import (
    EMBEDDERS,
    Embedder,
    EmbeddingProvider,
    live_embedding_models,
    open_embedder,
    register_embedder,
)

__all__ = [
    "EMBEDDERS",
    "Embedder",
    "EmbeddingProvider",
    "live_embedding_models",
    "open_embedder",
    "register_embedder",
]

for _provider in BUILT_IN:
    register_embedder(_provider)
