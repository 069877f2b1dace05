"""What the warehouses behind a SQLAlchemy pool share. Subclasses declare how they differ."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from decisionbox_providers.warehouse import values
from decisionbox_providers.warehouse.base import Column, Rows, Table, WarehouseError
from decisionbox_providers.warehouse.column_types import column_type
from decisionbox_providers.warehouse.messages import one_line
from decisionbox_providers.warehouse.providers import Connection
from decisionbox_providers.warehouse.running import Running

CONNECT_SECONDS = 15
CATALOGUE_SECONDS = 300
MAX_CATALOGUE_ROWS = 2_000_000
# Callers bound their own threads, so the pool never makes one wait.
POOL: dict[str, Any] = {"pool_size": 4, "max_overflow": -1}


def pool_for(url: sqlalchemy.URL | str, **arguments: Any) -> sqlalchemy.Pool:
    return sqlalchemy.create_engine(url, connect_args=arguments, pool_pre_ping=True, **POOL).pool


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
        from sqlglot import exp

        names = ", ".join(exp.Literal.string(name).sql(self.dialect) for name in self._datasets)
        sql = template.format(datasets=names)
        rows = self.query(sql, max_rows=MAX_CATALOGUE_ROWS, timeout=CATALOGUE_SECONDS)
        return zip(*(column.to_pylist() for column in rows.table.columns), strict=True)


class Server(Catalogued):
    name: ClassVar[str]
    driver_errors: ClassVar[tuple[type[Exception], ...]]
    # The driver's type codes of columns that come as JSON text.
    json_types: ClassVar[tuple[object, ...]] = ()

    def __init__(
        self, connection: Connection[Any], pool: sqlalchemy.Pool, secrets: Sequence[str] = ()
    ) -> None:
        super().__init__(connection.datasets or (connection.config.database,))
        self._pool = pool
        self._tag = connection.tag
        self._secrets = (connection.credentials, *secrets)
        self._connect().close()

    def query(self, sql: str, *, max_rows: int, timeout: float) -> Rows:
        with closing(self._connect()) as session, self._translated(session):
            cursor = self._cursor(session)
            self._prepare(cursor, max_rows, timeout)
            with self._running.statement(self._stopper(session.driver_connection, cursor), timeout):
                rows = self._fetch(cursor, f"/* {self._tag} */ {sql}", max_rows + 1, timeout)
                description = cursor.description or ()
                if len(rows) > max_rows:
                    self._abandon(session, cursor)
                else:
                    cursor.close()
        json_columns = [i for i, column in enumerate(description) if column[1] in self.json_types]
        table = values.from_rows([c[0] for c in description], rows[:max_rows], json_columns)
        return Rows(table, truncated=len(rows) > max_rows)

    def close(self) -> None:
        self._pool.dispose()

    def _cursor(self, session: sqlalchemy.PoolProxiedConnection) -> Any:
        return session.cursor()

    def _prepare(self, cursor: Any, max_rows: int, timeout: float) -> None:
        """Set the server's own limits, which hold even if this process dies."""

    def _fetch(self, cursor: Any, sql: str, count: int, timeout: float) -> Sequence[Any]:
        cursor.execute(sql)
        return list(cursor.fetchmany(count))

    def _abandon(self, session: sqlalchemy.PoolProxiedConnection, cursor: Any) -> None:
        """Drop the rows past the cap."""
        cursor.close()

    def _stopper(self, driver: Any, cursor: Any) -> Callable[[], object]:
        """What another thread calls to stop the cursor's statement."""
        raise NotImplementedError

    def _explain(self, error: Exception, connecting: bool) -> tuple[type[WarehouseError], str]:
        """The kind of a driver's error, and its message."""
        raise NotImplementedError

    def _connect(self) -> sqlalchemy.PoolProxiedConnection:
        errors: tuple[type[Exception], ...] = (*self.driver_errors, SQLAlchemyError, OSError)
        try:
            return self._pool.connect()
        except errors as error:
            kind, message = self._explain(error, connecting=True)
            reason = one_line(message, self._secrets)
            raise kind(f"Cannot connect to {self.name}: {reason}") from None

    @contextmanager
    def _translated(self, session: sqlalchemy.PoolProxiedConnection) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Whatever state the failure left it in, the next statement gets a new session.
            with suppress(Exception):
                session.invalidate()
            if not isinstance(error, self.driver_errors):
                raise
            kind, message = self._explain(error, connecting=False)
            # A statement's error cannot hold the password, and masking a short one would garble it.
            raise kind(one_line(message)) from None
