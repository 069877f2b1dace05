"""Asking each vendor which models it serves."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from decisionbox_providers.llm import catalogue, configs
from decisionbox_providers.llm.base import ModelInfo
from decisionbox_providers.llm.providers import Access, LLMConfig
from decisionbox_providers.llm.vendors import keyed
from decisionbox_providers.llm.vendors.endpoint import Endpoint

# Bedrock serves these only in formats of their own.
_NOT_SPOKEN = re.compile(r"(^|\.)(amazon|meta|cohere|ai21|stability|twelvelabs|luma)\.")


def claude(config: LLMConfig, access: Access) -> list[ModelInfo]:
    endpoint = keyed.claude(config, access)
    client = endpoint.anthropic_client()
    return _chat_models(endpoint, lambda: [m.id for m in client.models.list(limit=1000).data])


def openai(config: configs.OpenAIConfig, access: Access) -> list[ModelInfo]:
    endpoint = keyed.openai(config, access)
    return _chat_models(endpoint, lambda: openai_ids(endpoint))


def litellm(config: configs.OpenAIConfig, access: Access) -> list[ModelInfo]:
    endpoint = keyed.litellm(config, access)
    return _chat_models(endpoint, lambda: openai_ids(endpoint))


def foundry(config: configs.FoundryConfig, access: Access) -> list[ModelInfo]:
    endpoint = keyed.azure("azure-foundry", config, access)
    return _chat_models(endpoint, lambda: openai_ids(endpoint, "/openai/v1"))


def ollama(config: configs.OllamaConfig, access: Access) -> list[ModelInfo]:
    endpoint = keyed.ollama(config, access)
    return _chat_models(endpoint, lambda: ollama_ids(endpoint))


def vertex(config: configs.VertexConfig, access: Access) -> list[ModelInfo]:
    from decisionbox_providers.llm.vendors import google

    endpoint = google.endpoint(config, access)
    # Publishers' models are listed only in the beta version.
    root = f"{endpoint.url.removesuffix('/v1')}/v1beta1/publishers"

    def ids() -> list[str]:
        pages = [
            endpoint.get(f"{root}/{by}/models", pageSize=300) for by in ("anthropic", "google")
        ]
        names = [
            m["name"].split("/")[-1] for page in pages for m in page.get("publisherModels", [])
        ]
        return [name for name in names if name.startswith(("claude", "gemini"))]

    return _chat_models(endpoint, ids)


def bedrock(config: configs.BedrockConfig, access: Access) -> list[ModelInfo]:
    from decisionbox_providers.llm.vendors import aws

    endpoint = aws.control(config, access)

    def ids() -> list[str]:
        # Recent models can be called only through an inference profile.
        profiles = endpoint.get("/inference-profiles", maxResults=1000)
        direct = endpoint.get(
            "/foundation-models", byOutputModality="TEXT", byInferenceType="ON_DEMAND"
        )
        return [each["inferenceProfileId"] for each in profiles["inferenceProfileSummaries"]] + [
            each["modelId"] for each in direct["modelSummaries"]
        ]

    found = _chat_models(endpoint, ids)
    return [replace(info, dispatchable=not _NOT_SPOKEN.search(info.id)) for info in found]


def openai_ids(endpoint: Endpoint, path: str = "") -> list[str]:
    return [model.id for model in endpoint.openai_client(path).models.list().data]


def ollama_ids(endpoint: Endpoint) -> list[str]:
    return [model["name"] for model in endpoint.get("/api/tags")["models"]]


def _chat_models(endpoint: Endpoint, ids: Callable[[], Iterable[str]]) -> list[ModelInfo]:
    names = endpoint.service.call(lambda: [name for name in ids() if catalogue.is_chat_model(name)])
    return [catalogue.look_up(endpoint.provider, name) for name in names]
