"""A finding as data: one definition gives its check, its chart and its identity."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Kind = Literal[
    "segment", "change", "spike", "trend", "retention", "funnel", "concentration", "quality"
]
Direction = Literal["up", "down"]
Op = Literal["=", "!=", "in", "<", "<=", ">", ">="]
Scalar = bool | int | float | str


class Condition(BaseModel):
    """Picks rows by a column, written `table.column`. `= null` picks the missing values."""

    column: str
    op: Op = "="
    value: Scalar | list[Scalar] | None


class Window(BaseModel):
    """ISO dates; `end` is exclusive, and null while the window is still open."""

    column: str
    start: str | None = None
    end: str | None = None


class Join(BaseModel):
    """A many-to-one step from a column that is already in reach to another table's key."""

    column: str
    table: str
    key: str


class Measure(BaseModel):
    agg: Literal["rate", "mean", "sum", "count", "distinct", "ratio"]
    columns: list[str] = []
    # What a rate counts; null counts missing values.
    value: Scalar | list[Scalar] | None = None
    label: str = ""
    # A share is between 0 and 1; a duration is in days.
    unit: Literal["share", "days", "amount", "count"] = "amount"


class Claim(BaseModel):
    kind: Kind
    table: str
    measure: Measure
    segment: list[Condition] = []
    window: Window | None = None
    direction: Direction
    grain: str | None = None
    # Rows must meet these to count on either side.
    where: list[Condition] = []
    joins: list[Join] = []


class Evidence(BaseModel):
    """What the warehouse returned. `sql` gives one row: `value`, `baseline` and `n`."""

    sql: str = ""
    value: float
    baseline: float | None = None
    n: int
    interval: tuple[float, float] | None = None
    q_value: float | None = None
    explained_by: list[str] = []
    chart: dict[str, Any] | None = Field(default=None, description="Vega-Lite, data inline")
    # How many events, or how much of the amount, the gap comes to over `days` days of data.
    excess: float | None = None
    days: int | None = None
    caveats: list[str] = []
