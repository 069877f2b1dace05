"""What a project, and its pack, tell the scan."""

from fnmatch import fnmatchcase

from pydantic import BaseModel, ConfigDict, Field

from decisionbox_dagster.model.claim import Direction, Scalar
from decisionbox_dagster.model.schema import Role


def spells(text: str, *names: str) -> bool:
    """Whether `text` names the table or column, with or without what comes before it.

    Letter case does not matter, and `*` stands for any text.
    """
    full, text = f".{'.'.join(names)}".lower(), text.lower()
    return full.endswith(f".{text}") or ("*" in text and fnmatchcase(full, f"*.{text}"))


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


class Metric(BaseModel):
    """A project's own outcome, in the warehouse's SQL, over the rows of `table`.

    It is a figure or a condition for each row, `AVG(…)` of one, or `SUM(…) / SUM(…)`.
    """

    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=80)
    table: str
    sql: str = Field(min_length=1, max_length=4000)
    good: Direction | None = None


class Declared(BaseModel):
    """What a dbt manifest states, of `dataset.table` and `dataset.table.column`."""

    model_config = ConfigDict(extra="forbid")

    descriptions: dict[str, str] = {}
    keys: list[str] = []
    joins: dict[str, str] = {}


class Focus(BaseModel):
    """A project's own settings for the scan. Columns are written `table.column`."""

    model_config = ConfigDict(extra="forbid")

    outcomes: list[Outcome] = []
    exclude_tables: list[str] = []
    exclude_columns: list[str] = []
    roles: dict[str, Role] = {}
    # From a column to the key that it refers to; null removes an inferred join.
    joins: dict[str, str | None] = {}
    metrics: list[Metric] = Field(default=[], max_length=50)
    # `roles` and `joins` come before it, and it comes before inference.
    declared: Declared = Declared()
    max_queries: int = Field(default=1000, ge=50)

    def excludes(self, table: str, column: str | None = None) -> bool:
        if column is None:
            return any(spells(text, table) for text in self.exclude_tables)
        return any(spells(text, table, column) for text in self.exclude_columns)

    def role(self, table: str, column: str) -> Role | None:
        keys: dict[str, Role] = dict.fromkeys(self.declared.keys, "key")
        stated = [*self.roles.items(), *keys.items()]
        return next((role for ref, role in stated if spells(ref, table, column)), None)
