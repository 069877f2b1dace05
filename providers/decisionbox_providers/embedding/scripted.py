"""An embedder that needs no model, for tests of code that calls one."""

import re
import zlib
from collections.abc import Sequence

from decisionbox_providers.embedding.providers import Vector


class WordEmbedder:
    """Texts are near each other as far as they share words."""

    def __init__(self, model: str = "words", dimension: int = 509) -> None:
        self.model, self.id = model, f"scripted:{model}"
        self.embedded: list[str] = []
        self._dimension = dimension

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Vector]:
        if not query:
            self.embedded += texts
        return [self._vector(text) for text in texts]

    def _vector(self, text: str) -> Vector:
        vector = [0.0] * self._dimension
        for word in set(re.findall(r"[^\W_]+", text.lower())) or {""}:
            vector[zlib.crc32(word.encode()) % self._dimension] += 1.0
        return vector
