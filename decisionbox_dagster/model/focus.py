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
    """What a dbt manifest states. Names are in lower case, with or without their dataset."""

    model_config = ConfigDict(extra="forbid")

    descriptions: dict[str, str] = {}
    keys: list[str] = []
    joins: dict[str, str] = {}

    def description(self, *names: str) -> str:
        return next(filter(None, map(self.descriptions.get, _spellings(names))), "")

    def join(self, *names: str) -> str | None:
        return next(filter(None, map(self.joins.get, _spellings(names))), None)

    def is_key(self, *names: str) -> bool:
        return any(name in self.keys for name in _spellings(names))


def _spellings(names: tuple[str, ...]) -> list[str]:
    """From a dataset, a table and perhaps a column."""
    return [".".join(names).lower(), ".".join(names[1:]).lower()]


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
        return next((role for ref, role in self.roles.items() if spells(ref, table, column)), None)

    def replacing(self, earlier: "Focus") -> "Focus":
        """A focus that says nothing of the dbt manifest keeps it."""
        kept = {} if "declared" in self.model_fields_set else {"declared": earlier.declared}
        return self.model_copy(update=kept)
