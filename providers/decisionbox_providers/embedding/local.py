"""An ONNX model on this machine, through fastembed. It loads on first use, once a process."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from decisionbox_providers.embedding.configs import MINI_LM, LocalConfig
from decisionbox_providers.embedding.providers import Vector
from decisionbox_providers.llm.errors import ModelMisconfigured, ModelUnavailable
from decisionbox_providers.llm.providers import Access

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_LOADING = threading.Lock()


class LocalEmbedder:
    def __init__(self, config: LocalConfig, access: Access) -> None:
        self.model = config.model
        self.id = f"local:{config.model}"
        self._cache_dir = access.cache_dir and access.cache_dir / "models"

    def embed(self, texts: Sequence[str], *, query: bool = False) -> list[Vector]:
        if not texts:
            return []
        with _LOADING:
            model = _load(self.model, self._cache_dir)
        vectors = model.query_embed(texts) if query else model.passage_embed(texts)
        return [vector.tolist() for vector in vectors]


@cache
def _load(name: str, cache_dir: Path | None) -> "TextEmbedding":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    known = {each["model"].lower() for each in TextEmbedding.list_supported_models()}
    if name == MINI_LM and name.lower() not in known:
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
    elif name.lower() not in known:
        raise ModelMisconfigured("local", f"fastembed has no model named {name!r}.")
    try:
        return TextEmbedding(name, cache_dir=str(cache_dir) if cache_dir else None)
    except Exception as error:  # The hub's client and onnxruntime share no base class.
        cause = " ".join(str(error).split())[:300]
        raise ModelUnavailable("local", f"cannot download or load {name}: {cause}") from error
