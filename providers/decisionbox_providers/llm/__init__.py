"""Language models. Importing this loads no vendor's SDK; opening a model does."""

from decisionbox_providers.llm.builtin import BUILT_IN
from decisionbox_providers.llm.providers import (
    LLMS,
    Access,
    LLMConfig,
    LLMProvider,
    live_models,
    open_llm,
    register_llm,
)

__all__ = ["LLMS", "Access", "LLMConfig", "LLMProvider", "live_models", "open_llm", "register_llm"]

for _provider in BUILT_IN:
    register_llm(_provider)
