"""What every embedder offers, and their registry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from decisionbox_providers.llm.base import ModelInfo
from decisionbox_providers.llm.providers import Access, Provider, join_lists
from decisionbox_providers.registry import ProviderMeta, Registry

Vector = list[float]


class Embedder(Protocol):
    """Several threads may call it at once."""

    @property
    def model(self) -> str:
        """The model's name, as users know it."""

    @property
    def id(self) -> str:
        """Vectors can be compared only if their embedders' ids are the same."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Vector]:
        """One vector for each text. `query` marks a question. Raises ModelError."""


@dataclass(frozen=True)
class EmbeddingProvider(Provider[Embedder]):
    # Models to offer, with their usual dimension. The one in use is always measured.
    models: Mapping[str, int] = field(default_factory=dict)

    def meta(self) -> ProviderMeta:
        rows = [{"id": name, "name": name, "dimensions": n} for name, n in self.models.items()]
        return self._meta(models=rows)


EMBEDDERS: Registry[EmbeddingProvider] = Registry("embedding provider")


def register_embedder(provider: EmbeddingProvider) -> None:
    EMBEDDERS.register(provider.id, provider)


def open_embedder(
    provider: str, model: str, config: Mapping[str, object], access: Access
) -> Embedder:
    """With no `model`, the provider's default. Raises as `open_llm` does."""
    return EMBEDDERS.get(provider).connect(model, config, access)


def live_embedding_models(
    provider: str, config: Mapping[str, object], access: Access
) -> dict[str, Any]:
    """As the REST API returns it. A dimension of 0 means that it is not known before use."""
    spec = EMBEDDERS.get(provider)

    def row(info: ModelInfo) -> dict[str, Any]:
        return {"id": info.id, "display_name": info.id, "dimensions": spec.models.get(info.id, 0)}

    known = [ModelInfo(name) for name in spec.models]
    return join_lists(known, lambda: spec.served(config, access), row)
