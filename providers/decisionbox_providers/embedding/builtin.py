"""The built-in embedders, described without loading what they need to run."""

from decisionbox_providers.embedding import configs
from decisionbox_providers.embedding.providers import EmbeddingProvider
from decisionbox_providers.llm.builtin import on_demand
from decisionbox_providers.llm.vendors.settings import API_KEY, AWS, GOOGLE

_OPENAI_MODELS = {"text-embedding-3-small": 1536, "text-embedding-3-large": 3072}

BUILT_IN = (
    EmbeddingProvider(
        "local",
        "Local",
        "A small model on this machine, downloaded once. No text leaves the machine.",
        configs.LocalConfig,
        open=on_demand("embedding.local", "LocalEmbedder"),
        models={configs.MINI_LM: 384},
    ),
    EmbeddingProvider(
        "openai",
        "OpenAI",
        "OpenAI's API, or any server that is compatible with it.",
        configs.OpenAIConfig,
        open=on_demand("embedding.remote", "openai"),
        list_models=on_demand("embedding.remote", "openai_models"),
        auth_methods=(API_KEY,),
        models=_OPENAI_MODELS,
    ),
    EmbeddingProvider(
        "ollama",
        "Ollama",
        "Models on a machine of your own.",
        configs.OllamaConfig,
        open=on_demand("embedding.remote", "ollama"),
        list_models=on_demand("embedding.remote", "ollama_models"),
        models={"nomic-embed-text": 768, "mxbai-embed-large": 1024, "all-minilm": 384},
    ),
    EmbeddingProvider(
        "vertex-ai",
        "Vertex AI",
        "Google's text embeddings.",
        configs.VertexConfig,
        open=on_demand("embedding.remote", "vertex"),
        auth_methods=GOOGLE,
        extra="gcp",
        models={
            "text-embedding-005": 768,
            "text-multilingual-embedding-002": 768,
            "gemini-embedding-001": 3072,
        },
    ),
    EmbeddingProvider(
        "bedrock",
        "Amazon Bedrock",
        "Amazon's Titan and Cohere's embeddings on AWS.",
        configs.BedrockConfig,
        open=on_demand("embedding.remote", "bedrock"),
        auth_methods=AWS,
        extra="aws",
        models={"amazon.titan-embed-text-v2:0": 1024, "cohere.embed-multilingual-v3": 1024},
    ),
    EmbeddingProvider(
        "azure-openai",
        "Azure OpenAI",
        "An embedding deployment on Azure.",
        configs.AzureConfig,
        open=on_demand("embedding.remote", "azure"),
        auth_methods=(API_KEY,),
        models=_OPENAI_MODELS,
    ),
    EmbeddingProvider(
        "voyage",
        "Voyage AI",
        "Voyage's API.",
        configs.VoyageConfig,
        open=on_demand("embedding.remote", "voyage"),
        auth_methods=(API_KEY,),
        models={"voyage-3": 1024, "voyage-3-large": 1024, "voyage-3-lite": 512},
    ),
)
