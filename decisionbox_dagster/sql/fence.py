"""The one way to a warehouse's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import sqlglot
from sqlglot import exp

from decisionbox_dagster.sql.tenant import Tenant
from decisionbox_providers.warehouse.base import Column, QueryRejected, Table, Warehouse

MAX_ROWS = 10_000
TIMEOUT_SECONDS = 300.0


class Refused(QueryRejected):
    """The fence did not let the statement through."""


@dataclass(frozen=True)
class Result:
    sql: str
    table: pa.Table
    truncated: bool


class Fence:
    def __init__(
        self,
        warehouse: Warehouse,
        catalogue: Mapping[Table, Sequence[Column]],
        tenant: Tenant | None = None,
    ) -> None:
        if tenant:
            raise Refused("This version cannot filter by tenant.")
        self._warehouse = warehouse
        self.catalogue = catalogue
        self.dialect = warehouse.dialect

    def query(
        self, statement: str | exp.Query, max_rows: int = MAX_ROWS, timeout: float = TIMEOUT_SECONDS
    ) -> Result:
        """Run one read-only query. `Result.sql` is the text that ran."""
        tree = statement
        if isinstance(statement, str):
            trees = sqlglot.parse(statement, self.dialect)
            tree = trees[0] if len(trees) == 1 and isinstance(trees[0], exp.Query) else ""
        if not isinstance(tree, exp.Query):
            raise Refused("Only one read-only query is allowed.")
        sql = tree.sql(self.dialect)
        rows = self._warehouse.query(sql, max_rows=max_rows, timeout=timeout)
        return Result(sql, rows.table, rows.truncated)
