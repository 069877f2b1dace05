"""Prices, what a run spent, and what one would."""

from datetime import datetime

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now


class TokenPrice(BaseModel):
    input_per_million: float = Field(ge=0, allow_inf_nan=False)
    output_per_million: float = Field(ge=0, allow_inf_nan=False)


class WarehousePrice(BaseModel):
    cost_model: str = "per_byte_scanned"
    cost_per_tb_scanned_usd: float = Field(default=0.0, ge=0, allow_inf_nan=False)


class Pricing(BaseModel):
    """Prices in US dollars that replace the listed ones, by provider and model."""

    id: str = "pricing"
    updated_at: datetime = Field(default_factory=now)
    llm: dict[str, dict[str, TokenPrice]] = {}
    warehouse: dict[str, WarehousePrice] = {}


class Spend(BaseModel):
    calls: int = 0
    input_tokens: int = 0
    # The part of the input that the provider read from its cache.
    cached_tokens: int = 0
    output_tokens: int = 0
    bytes_scanned: int = 0
    # Of what has a known price.
    cost_usd: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(**{name: amount + getattr(other, name) for name, amount in self})


class Charge(BaseModel):
    """One paid call. Until its end is known, it stands at the most that it can cost."""

    id: str = Field(default_factory=new_id)
    project_id: str
    run_id: str
    # The same on every attempt.
    key: str
    phase: str
    spend: Spend
    # The model's reply as JSON, so that a resumed run does not pay for it again.
    reply: str | None = None


class ModelEstimate(BaseModel):
    provider: str = ""
    model: str = ""
    estimated_input_tokens: int = 0
    estimated_output_tokens: int = 0
    cost_usd: float = 0.0
    price_known: bool = True


class WarehouseEstimate(BaseModel):
    provider: str
    estimated_queries: int
    estimated_bytes_scanned: int
    cost_usd: float


class Estimate(BaseModel):
    llm: ModelEstimate
    warehouse: WarehouseEstimate
    total_cost_usd: float
    # Dollars for exploration, analysis, validation and recommendations.
    breakdown: dict[str, float]
