"""Windows and list prices, from the data that ships inside the genai-prices package."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from decisionbox_providers.llm.base import ModelInfo, Price

if TYPE_CHECKING:
    from genai_prices import types

_VENDORS = {
    "claude": "anthropic",
    "openai": "openai",
    "vertex-ai": "google",
    "bedrock": "aws",
    "azure-foundry": "azure",
    "litellm": "litellm",
}
# Which of a vendor's entries to offer in a form. Any other id can be typed in. Bedrock's
# regional entries and Azure's own are price keys, not ids that a request could name.
_OFFERED = {
    "claude": [("anthropic", r"claude-[a-z]+-\d")],
    "openai": [("openai", r"(gpt-(4o|4\.1|[5-9][\d.]*)|o\d)(-(mini|nano|sol|terra|luna|astra))?$")],
    "vertex-ai": [("google", r"claude-[a-z]+-\d|gemini-[2-9]")],
    "bedrock": [("aws", r"global\.anthropic\.|openai\.gpt-oss")],
}
_OFFERED["azure-foundry"] = _OFFERED["claude"] + _OFFERED["openai"]
_NOT_FOR_CHAT = re.compile(
    r"embed|tts|whisper|transcribe|audio|realtime|image|dall-e|sora|moderation|-live\b|rerank"
)
_PRICE_KEYS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


def is_chat_model(model: str) -> bool:
    return not _NOT_FOR_CHAT.search(model.lower())


def is_openai_reasoning_model(model: str) -> bool:
    return bool(re.match(r"(ft:)?(gpt-([5-9]|[1-9]\d\.)|o\d)", model.lower()))


def wire_of(provider: str, model: str) -> str:
    serves_claude = provider in ("vertex-ai", "bedrock", "azure-foundry")
    is_claude = provider == "claude" or (serves_claude and "claude" in model.lower())
    return "anthropic" if is_claude else "openai-compat"


def look_up(provider: str, model: str) -> ModelInfo:
    """Never fails: an unknown model comes back with no window and no price."""
    from genai_prices.data_snapshot import get_snapshot

    unknown = ModelInfo(model, model, wire_of(provider, model))
    if provider == "ollama":
        return ModelInfo(model, model, price=Price(input=0, output=0), parallel_calls=1)
    try:
        name = model.removeprefix("google/")
        _, entry = get_snapshot().find_provider_model(name, None, _VENDORS[provider], None)
    except LookupError:
        return unknown
    return ModelInfo(
        id=model,
        display_name=entry.name or model,
        wire=unknown.wire,
        max_input_tokens=entry.context_window,
        price=_price(entry.get_prices(datetime.now(UTC))),
        lifecycle="deprecated" if entry.deprecated else None,
    )


def models(provider: str) -> list[ModelInfo]:
    """The models to offer before the vendor has been asked."""
    from genai_prices.data_snapshot import get_snapshot

    return [
        look_up(provider, entry.id)
        for vendor, pattern in _OFFERED.get(provider, [])
        for entry in get_snapshot().find_provider(None, vendor, None).models
        if re.match(pattern, entry.id) and is_chat_model(entry.id) and not entry.deprecated
    ]


def _price(listed: "types.ModelPrice") -> Price | None:
    from genai_prices.types import TieredPrices

    rates = {name: getattr(listed, key) for name, key in _PRICE_KEYS.items()}
    if rates["input"] is None or rates["output"] is None:
        return None

    def above(tokens: int) -> dict[str, float]:
        found = {}
        for name, rate in rates.items():
            if isinstance(rate, TieredPrices):
                passed = [tier.price for tier in rate.tiers if tier.start <= tokens]
                found[name] = float(passed[-1] if passed else rate.base)
            elif rate is not None:
                found[name] = float(rate)
        return found

    starts = {
        t.start for rate in rates.values() if isinstance(rate, TieredPrices) for t in rate.tiers
    }
    tiers = [(start, above(start)) for start in sorted(starts)]
    return Price.model_validate({**above(-1), "long_prompts": tiers})
