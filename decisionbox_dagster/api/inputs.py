"""What clients send. They send null or "" for what they have not set."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, model_validator

from decisionbox_dagster.model.focus import Focus
from decisionbox_dagster.model.project import PackRequest, Prompts

MAX_STEPS = 10_000

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def _as_text(value: Any) -> Any:
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return "" if value is None else value


# A form gives a port as a number, and a switch as true.
Setting = Annotated[str, StringConstraints(max_length=25_000), BeforeValidator(_as_text)]
Config = Annotated[dict[Name, Setting], Field(max_length=100)]


class Input(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {key: value for key, value in sent.items() if value is not None}


class WarehouseInput(Input):
    provider: Name = ""
    project_id: Name = ""
    datasets: list[Name] = Field(default=[], max_length=1000)
    location: Name = ""
    filter_field: Name = ""
    filter_value: Setting = ""
    shared_tables: list[Name] = Field(default=[], max_length=1000)
    config: Config = {}


class ModelInput(Input):
    provider: Name = ""
    model: Name = ""
    config: Config = {}


class ScheduleInput(Input):
    enabled: bool = False
    cron_expr: Name = ""
    max_steps: int = Field(default=100, ge=0, le=MAX_STEPS, description="0 means 100.")
    timezone: Name = "UTC"
    on_change: bool = False
    min_gap_minutes: int = Field(default=60, ge=1, le=525_600)


class ProjectInput(BaseModel):
    name: Name | None = None
    description: str | None = Field(default=None, max_length=10_000)
    domain: Name | None = None
    category: Name | None = None
    language: Name | None = None
    warehouse: WarehouseInput | None = None
    llm: ModelInput | None = Field(default=None, description="Null removes the model.")
    blurb_llm: ModelInput | None = None
    embedding: ModelInput | None = None
    max_cost: Dollars | None = Field(default=None, description="Null removes the cap.")
    schedule: ScheduleInput | None = None
    profile: dict[str, Any] | None = None
    prompts: Prompts | None = None
    focus: Focus | None = None
    generate_pack: PackRequest | None = None
    state: Name | None = Field(default=None, description="`ready` accepts a generated pack.")
