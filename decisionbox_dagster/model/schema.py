"""What indexing learns about a warehouse."""

from typing import Literal

from pydantic import BaseModel

from decisionbox_dagster.model.claim import Scalar
from decisionbox_providers.warehouse.base import ColumnType

Role = Literal[
    "key", "reference", "time", "category", "flag", "amount", "text", "personal", "ignored"
]


class ColumnProfile(BaseModel):
    name: str
    type: ColumnType
    native_type: str = ""
    description: str = ""
    role: Role = "ignored"
    # Holds names, addresses or the like, whatever its role: masked before any model sees it.
    personal: bool = False
    null_share: float = 0.0
    distinct: int = 0
    low: Scalar | None = None
    high: Scalar | None = None
    common: list[Scalar] = []
    # No value repeats, in the whole table.
    unique: bool = False
    whole: bool = False
    # Holds NaN or infinity, which count as missing.
    not_finite: bool = False
    # A value such as 999 that stands for "none".
    placeholder: Scalar | None = None
    # The columns that have one value for each of this one's; of a time, for each day.
    fixes: list[str] = []
    # The columns that say the same thing, or are tied to it by arithmetic.
    tied: list[str] = []
    # The two columns of which it is the product.
    factors: list[str] = []
    # Larger amounts that it grows with, as a discount does with the price.
    scales_with: list[str] = []
    # For a time, the time columns that come before it on nearly every row.
    follows: list[str] = []
    # Is missing just where a later time is, as a ticket's resolution is until it closes.
    filled_at_end: bool = False


class Link(BaseModel):
    """A column that refers to another table's unique key."""

    column: str
    table: str
    key: str
    # The share of that table's rows that it refers to, where that was counted.
    covers: float | None = None


class Match(BaseModel):
    """Some of a table's rows have a row in another table, such as an order and its complaint."""

    table: str
    # From the own columns, which together are unique, to those of `table`.
    on: dict[str, str]
    # Whether that row is an event with a time, and so an outcome rather than an attribute.
    dated: bool


class TableProfile(BaseModel):
    dataset: str
    name: str
    version: str | None = None
    # None for a table that was listed but not profiled.
    rows: int | None = None
    columns: list[ColumnProfile]
    links: list[Link] = []
    matches: list[Match] = []
    description: str = ""
    # Columns whose hash picks a fair sample.
    sample_by: list[str] = []
    # Of the columns and the project's corrections, so that a change to either is noticed.
    fingerprint: str = ""

    def column(self, name: str) -> ColumnProfile | None:
        return next((column for column in self.columns if column.name == name), None)

    def with_role(self, *roles: Role) -> list[ColumnProfile]:
        return [column for column in self.columns if column.role in roles]

    @property
    def qualified(self) -> str:
        return f"{self.dataset}.{self.name}"


class Schema(BaseModel):
    tables: list[TableProfile]
    # Why each table that was not profiled was left out.
    skipped: dict[str, str] = {}

    def table(self, name: str) -> TableProfile | None:
        """By its qualified name, or else by its own."""
        exact = (table for table in self.tables if table.qualified == name)
        return next(exact, None) or next((t for t in self.tables if t.name == name), None)
