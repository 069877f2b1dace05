"""What the warehouses behind a SQLAlchemy pool share. Subclasses declare how they differ."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from decisionbox_providers.warehouse import values
from decisionbox_providers.warehouse.base import Rows, WarehouseError
from decisionbox_providers.warehouse.engines.catalogued import Catalogued
from decisionbox_providers.warehouse.messages import one_line
from decisionbox_providers.warehouse.providers import Connection

# Callers bound their own threads, so the pool never makes one wait.
_POOL: dict[str, Any] = {"pool_size": 4, "max_overflow": -1}


def pool_for(url: sqlalchemy.URL | str, **arguments: Any) -> sqlalchemy.Pool:
    return sqlalchemy.create_engine(url, connect_args=arguments, pool_pre_ping=True, **_POOL).pool


def pool_of(connect: Callable[[], Any], **options: Any) -> sqlalchemy.Pool:
    """For a driver that is used without a SQLAlchemy dialect, and so cannot be pinged."""
    return sqlalchemy.QueuePool(connect, recycle=600, **_POOL, **options)


class Server(Catalogued):
    name: ClassVar[str]
    driver_errors: ClassVar[tuple[type[Exception], ...]]
    # The driver's type codes of columns that come as JSON text.
    json_types: ClassVar[tuple[object, ...]] = ()

    def __init__(
        self, connection: Connection[Any], pool: sqlalchemy.Pool, secrets: Sequence[str] = ()
    ) -> None:
        super().__init__(self._stored_names(connection))
        self._pool = pool
        self._tag = connection.tag
        self._secrets = (connection.credentials, *secrets)
        self._connect().close()

    def query(self, sql: str, *, max_rows: int, timeout: float) -> Rows:
        with closing(self._connect()) as session, self._translated(session):
            cursor = self._cursor(session, timeout)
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

    def _stored_names(self, connection: Connection[Any]) -> Sequence[str]:
        """The datasets as the catalogue spells them."""
        return connection.datasets

    def _cursor(self, session: sqlalchemy.PoolProxiedConnection, timeout: float) -> Any:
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
