"""Reading a warehouse's catalogue in bulk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from sqlglot import exp

from decisionbox_providers.warehouse.base import Column, Rows, Table
from decisionbox_providers.warehouse.column_types import column_type
from decisionbox_providers.warehouse.running import Running

CONNECT_SECONDS = 15
CATALOGUE_SECONDS = 300
MAX_CATALOGUE_ROWS = 2_000_000


class Catalogued:
    """Lists and describes tables with one statement each."""

    dialect: ClassVar[str]
    # Gives dataset, table, whether it is a view, rows and version, for `{datasets}`.
    tables_sql: ClassVar[str]
    # Gives dataset, table, column and type in column order, for `{datasets}`.
    columns_sql: ClassVar[str]
    catalog: str | None = None

    def __init__(self, datasets: Sequence[str]) -> None:
        self._datasets = datasets
        self._running = Running()

    def query(self, sql: str, *, max_rows: int, timeout: float) -> Rows:
        raise NotImplementedError

    def cancel(self) -> None:
        self._running.cancel()

    def list_tables(self) -> list[Table]:
        tables = [
            Table(dataset, name, bool(view), rows and int(rows), version, self.catalog)
            for dataset, name, view, rows, version in self._catalogue(self.tables_sql)
        ]
        return sorted(tables, key=lambda table: table.qualified)

    def describe(self, tables: Sequence[Table]) -> dict[str, list[Column]]:
        columns = defaultdict(list)
        for dataset, table, name, native in self._catalogue(self.columns_sql):
            columns[f"{dataset}.{table}"].append(Column(name, column_type(native), native))
        return {t.qualified: columns[t.qualified] for t in tables if t.qualified in columns}

    def _catalogue(self, template: str) -> Iterator[tuple[Any, ...]]:
        names = ", ".join(exp.Literal.string(name).sql(self.dialect) for name in self._datasets)
        return self._records(template.format(datasets=names))

    def _records(self, sql: str) -> Iterator[tuple[Any, ...]]:
        rows = self.query(sql, max_rows=MAX_CATALOGUE_ROWS, timeout=CATALOGUE_SECONDS)
        return zip(*(column.to_pylist() for column in rows.table.columns), strict=True)
