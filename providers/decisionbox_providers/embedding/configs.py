"""The settings of the built-in embedders."""

from typing import Literal

from pydantic import Field

from decisionbox_providers.llm.providers import ModelSettings
from decisionbox_providers.llm.vendors import settings

MINI_LM = "Xenova/all-MiniLM-L6-v2"


class LocalConfig(ModelSettings):
    model: str = MINI_LM


class OpenAIConfig(settings.BaseUrl):
    model: str = "text-embedding-3-small"


class OllamaConfig(settings.Ollama):
    model: str = "nomic-embed-text"


class VertexConfig(settings.Vertex):
    model: str = "text-embedding-005"
    location: settings.Region = "us-central1"


class BedrockConfig(settings.Bedrock):
    model: str = "amazon.titan-embed-text-v2:0"


class AzureConfig(settings.Azure):
    model: str = "text-embedding-3-small"
    deployment: str = Field(pattern=r"^\w[\w.-]*$")
    api_version: str = Field("2024-10-21", title="API version")


class VoyageConfig(settings.BaseUrl):
    model: str = "voyage-3"
    input_type: Literal["document", "query"] | None = Field(
        None, description="Leave empty to have questions and documents each marked as such."
    )
