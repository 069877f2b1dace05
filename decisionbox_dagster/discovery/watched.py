"""A warehouse whose every query is first allowed, and then noted."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from decisionbox_dagster.model.errors import one_line
from decisionbox_providers.warehouse.base import Column, Rows, Table, Warehouse


@dataclass(frozen=True)
class Call:
    sql: str
    duration_ms: int
    row_count: int | None = None
    bytes_scanned: int = 0
    error: str | None = None


def milliseconds_since(start: float) -> int:
    return round((time.monotonic() - start) * 1000)


class Watched:
    def __init__(
        self, inner: Warehouse, allow: Callable[[], None], note: Callable[[Call], None]
    ) -> None:
        self.inner = inner
        self._allow = allow
        self._note = note

    @property
    def dialect(self) -> str:
        return self.inner.dialect

    def list_tables(self) -> list[Table]:
        return self.inner.list_tables()

    def describe(self, tables: Sequence[Table]) -> dict[str, list[Column]]:
        return self.inner.describe(tables)

    def query(self, sql: str, *, max_rows: int, timeout: float) -> Rows:
        self._allow()
        start = time.monotonic()
        try:
            rows = self.inner.query(sql, max_rows=max_rows, timeout=timeout)
        except Exception as error:
            # A query that we stopped has not failed.
            self._allow()
            self._note(Call(sql, milliseconds_since(start), error=one_line(error)))
            raise
        self._note(Call(sql, milliseconds_since(start), rows.table.num_rows, rows.bytes_scanned))
        return rows

    def cancel(self) -> None:
        self.inner.cancel()

    def close(self) -> None:
        self.inner.close()
