"""What a project, and its pack, tell the scan."""

from pydantic import BaseModel, ConfigDict, Field

from decisionbox_dagster.model.claim import Direction, Scalar
from decisionbox_dagster.model.schema import Role


class Outcome(BaseModel):
    """A column, written `table.column`, that the project cares about."""

    model_config = ConfigDict(extra="forbid")

    column: str
    value: Scalar | None = None
    good: Direction | None = None


class OutcomeHint(BaseModel):
    """A pack's outcome: any column or status value with a word that starts with one of `words`."""

    words: list[str]
    good: Direction


class Focus(BaseModel):
    """A project's own settings for the scan. Columns are written `table.column`."""

    model_config = ConfigDict(extra="forbid")

    outcomes: list[Outcome] = []
    exclude_tables: list[str] = []
    exclude_columns: list[str] = []
    roles: dict[str, Role] = {}
    # From a column to the key that it refers to; null removes an inferred join.
    joins: dict[str, str | None] = {}
    max_queries: int = Field(default=1000, ge=50)
