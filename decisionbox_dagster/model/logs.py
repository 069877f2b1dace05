"""How a discovery was made: one flat row for each step, area, check and call."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now
from decisionbox_dagster.model.insight import Verdict
from decisionbox_dagster.model.run import Phase
from decisionbox_dagster.model.scan import ScanStep

Action = Literal["query_data", "lookup_schema", "search_tables", "complete", "complete_rejected"]


class LogRow(BaseModel):
    project_id: str
    discovery_id: str
    run_id: str
    created_at: datetime = Field(default_factory=now)


class ExplorationStep(LogRow):
    """The checkpoint of a run. The store gives it its `step`, counting from 1."""

    # The same on every attempt, so that a replayed step is stored once.
    key: str
    step: int = 0
    timestamp: datetime = Field(default_factory=now)
    action: Action = "query_data"
    thinking: str = ""
    query_purpose: str | None = None
    query: str | None = None
    row_count: int | None = None
    execution_time_ms: int | None = None
    error: str | None = None
    fixed: bool | None = None
    # Of the agent's steps: the area, the SQL before a repair, and how many figures came back.
    area_id: str | None = None
    original_query: str | None = None
    comparisons: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    llm_request: str | None = None
    llm_response: str | None = None
    query_result: str | None = None
    # A step of the scan keeps what it found, and which state of the tables it saw.
    scan: ScanStep | None = None
    data_version: str | None = None


class PickedStep(BaseModel):
    step: int
    score: float
    source: Literal["vector", "exact_match"]


class DroppedStep(BaseModel):
    step: int
    score: float
    reason: Literal["below_min_score", "over_budget"]


class AnalysisStep(LogRow):
    area_id: str
    area_name: str
    run_at: datetime = Field(default_factory=now)
    relevant_queries: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    duration_ms: int = 0
    insight_count: int | None = None
    error: str | None = None
    query_results_chars: int | None = None
    selected_steps: list[PickedStep] | None = None
    dropped_steps: list[DroppedStep] | None = None
    # The model's findings that could not be read.
    unreadable: int | None = None
    prompt: str | None = None
    response: str | None = None


class ValidationResult(LogRow):
    insight_id: str
    analysis_area: str
    claimed_count: int
    verified_count: int
    status: Verdict
    reasoning: str
    query: str | None = None
    validated_at: datetime = Field(default_factory=now)


class RecommendationLog(LogRow):
    run_at: datetime = Field(default_factory=now)
    insight_count: int
    # The model's recommendations that could not be read, or cited no finding.
    dropped: int | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    duration_ms: int | None = None
    error: str | None = None
    prompt: str | None = None
    response: str | None = None


class DebugLog(BaseModel):
    """One call to a warehouse or a model."""

    id: str = Field(default_factory=new_id)
    project_id: str
    discovery_id: str
    run_id: str
    discovery_run_id: str
    created_at: datetime = Field(default_factory=now)
    log_type: str
    component: str
    operation: str
    success: bool
    phase: Phase | None = None
    step: int | None = None
    duration_ms: int | None = None
    sql_query: str | None = None
    sql_query_fixed: str | None = None
    query_purpose: str | None = None
    row_count: int | None = None
    fix_attempts: int | None = None
    query_error: str | None = None
    llm_model: str | None = None
    llm_response: str | None = None
    llm_input_tokens: int | None = None
    llm_output_tokens: int | None = None
    error_message: str | None = None
