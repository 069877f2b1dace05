"""MySQL and MariaDB, in read-only transactions."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

import pymysql
import sqlalchemy
from pymysql.constants import FIELD_TYPE

from decisionbox_providers.warehouse.base import (
    QueryRejected,
    QueryTimedOut,
    WarehouseError,
    WarehouseMisconfigured,
    WarehouseUnavailable,
)
from decisionbox_providers.warehouse.configs import MySQLConfig
from decisionbox_providers.warehouse.engines.catalogued import CONNECT_SECONDS
from decisionbox_providers.warehouse.engines.server import Server, pool_for
from decisionbox_providers.warehouse.providers import Connection

_KINDS: dict[int, type[WarehouseError]] = {
    **dict.fromkeys([1044, 1045, 1049, 1130, 1698, 3159], WarehouseMisconfigured),
    **dict.fromkeys([1040, 1053, 1205, 1213, 1927, 2003, 2006, 2013], WarehouseUnavailable),
    **dict.fromkeys([1969, 3024], QueryTimedOut),
}


class MySQL(Server):
    name = "MySQL"
    dialect = "mysql"
    driver_errors = (pymysql.Error,)
    json_types = (FIELD_TYPE.JSON,)
    tables_sql = """
        SELECT table_schema, table_name, table_type = 'VIEW', table_rows, NULL
        FROM information_schema.tables
        WHERE table_schema IN ({datasets}) AND table_type <> 'SEQUENCE'
    """
    # BOOLEAN is stored as tinyint(1), which can hold other numbers, and so stays an integer.
    columns_sql = """
        SELECT table_schema, table_name, column_name, CAST(column_type AS CHAR)
        FROM information_schema.columns WHERE table_schema IN ({datasets})
        ORDER BY table_schema, table_name, ordinal_position
    """

    def __init__(self, connection: Connection[MySQLConfig]) -> None:
        config = connection.config
        arguments = config.model_dump(include={"host", "port", "user", "database"})
        arguments |= {
            # The driver would encode text as Latin-1.
            "password": connection.credentials.encode(),
            "charset": "utf8mb4",
            "connect_timeout": CONNECT_SECONDS,
            "program_name": connection.tag,
        }
        if config.ssl_ca:
            arguments |= {
                "ssl_ca": config.ssl_ca,
                "ssl_verify_cert": True,
                "ssl_verify_identity": True,
            }
        super().__init__(connection, pool_for("mysql+pymysql://", **arguments))

    def _stored_names(self, connection: Connection[MySQLConfig]) -> Sequence[str]:
        return connection.datasets or [connection.config.database]

    def _cursor(self, session: sqlalchemy.PoolProxiedConnection, timeout: float) -> Any:
        return session.cursor(pymysql.cursors.SSCursor)

    def _prepare(self, cursor: Any, max_rows: int, timeout: float) -> None:
        if "MariaDB" in cursor.connection.get_server_info():
            time_limit = f"max_statement_time = {timeout + 1}"
        else:
            time_limit = f"max_execution_time = {round(timeout * 1000) + 1000}"
        # The mode fixes how quotes and backslashes are read. Division keeps 4 digits by default.
        cursor.execute(
            "SET SESSION sql_mode = '', time_zone = '+00:00', "
            f"div_precision_increment = 16, sql_select_limit = {max_rows + 1}, {time_limit}"
        )
        cursor.execute("SET SESSION TRANSACTION READ ONLY")

    def _abandon(self, session: sqlalchemy.PoolProxiedConnection, cursor: Any) -> None:
        # A LIMIT in the query overrides the session's, and closing reads all that is left.
        if cursor.fetchone() is None:
            cursor.close()
            return
        self._stopper(session.driver_connection, cursor)()
        with suppress(pymysql.Error):
            cursor.close()
        session.invalidate()

    def _stopper(self, driver: Any, cursor: Any) -> Callable[[], object]:
        def kill() -> None:
            with closing(self._pool.connect()) as other:
                other.cursor().execute(f"KILL QUERY {driver.thread_id()}")

        return kill

    def _explain(self, error: Exception, connecting: bool) -> tuple[type[WarehouseError], str]:
        code, message = error.args if len(error.args) == 2 else (0, error)
        lost = connecting or isinstance(error, pymysql.InterfaceError)
        return _KINDS.get(code, WarehouseUnavailable if lost else QueryRejected), str(message)
