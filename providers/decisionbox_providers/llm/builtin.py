"""The built-in providers, described without loading what they need to run."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from decisionbox_providers.llm import configs
from decisionbox_providers.llm.providers import Access, LLMConfig, LLMProvider
from decisionbox_providers.llm.vendors.settings import API_KEY, AWS, GOOGLE, NO_KEY


def on_demand(module: str, name: str) -> Callable[[Any, Access], Any]:
    def load(config: Any, access: Access) -> Any:
        return getattr(import_module(f"decisionbox_providers.{module}"), name)(config, access)

    return load


BUILT_IN = (
    LLMProvider(
        "claude",
        "Claude",
        "Anthropic's API.",
        LLMConfig,
        open=on_demand("llm.clients", "claude"),
        list_models=on_demand("llm.listings", "claude"),
        auth_methods=(API_KEY,),
    ),
    LLMProvider(
        "openai",
        "OpenAI",
        "OpenAI's API, or any server that is compatible with it.",
        configs.OpenAIConfig,
        open=on_demand("llm.clients", "openai"),
        list_models=on_demand("llm.listings", "openai"),
        auth_methods=(API_KEY,),
    ),
    LLMProvider(
        "ollama",
        "Ollama",
        "Models on a machine of your own.",
        configs.OllamaConfig,
        open=on_demand("llm.clients", "ollama"),
        list_models=on_demand("llm.listings", "ollama"),
    ),
    LLMProvider(
        "vertex-ai",
        "Vertex AI",
        "Claude and Gemini on Google Cloud.",
        configs.VertexConfig,
        open=on_demand("llm.clients", "vertex"),
        list_models=on_demand("llm.listings", "vertex"),
        auth_methods=GOOGLE,
        extra="gcp",
    ),
    LLMProvider(
        "bedrock",
        "Amazon Bedrock",
        "Claude and open-weight models on AWS.",
        configs.BedrockConfig,
        open=on_demand("llm.clients", "bedrock"),
        list_models=on_demand("llm.listings", "bedrock"),
        auth_methods=AWS,
        extra="aws",
    ),
    LLMProvider(
        "azure-foundry",
        "Microsoft Foundry",
        "Claude, OpenAI's models and others on Azure. The model is the deployment's name.",
        configs.FoundryConfig,
        open=on_demand("llm.clients", "foundry"),
        list_models=on_demand("llm.listings", "foundry"),
        auth_methods=(API_KEY,),
    ),
    LLMProvider(
        "litellm",
        "LiteLLM",
        "A LiteLLM proxy.",
        configs.LiteLLMConfig,
        open=on_demand("llm.clients", "litellm"),
        list_models=on_demand("llm.listings", "litellm"),
        auth_methods=(API_KEY, NO_KEY),
    ),
)
