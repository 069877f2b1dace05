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
    role: Role = "ignored"
    # Holds names, addresses or the like, whatever its role: masked before any model sees it.
    personal: bool = False
    null_share: float = 0.0
    distinct: int = 0
    low: Scalar | None = None
    high: Scalar | None = None
    common: list[Scalar] = []


class Link(BaseModel):
    """A column that refers to another table's unique key."""

    column: str
    table: str
    key: str


class TableProfile(BaseModel):
    dataset: str
    name: str
    version: str | None = None
    # None for a table that was listed but not profiled.
    rows: int | None = None
    columns: list[ColumnProfile]
    links: list[Link] = []

    @property
    def qualified(self) -> str:
        return f"{self.dataset}.{self.name}"


class Schema(BaseModel):
    tables: list[TableProfile]
    # Why each table that was not profiled was left out.
    skipped: dict[str, str] = {}
