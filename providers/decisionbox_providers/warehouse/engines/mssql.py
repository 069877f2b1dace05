"""SQL Server and Azure SQL, in transactions that are always rolled back."""

import math
import re
from collections.abc import Callable
from typing import Any

import mssql_python
import sqlalchemy
from mssql_python.exceptions import ConnectionStringParseError

from decisionbox_providers.warehouse.base import (
    QueryRejected,
    QueryTimedOut,
    WarehouseError,
    WarehouseMisconfigured,
    WarehouseUnavailable,
)
from decisionbox_providers.warehouse.configs import SqlServerConfig
from decisionbox_providers.warehouse.engines.catalogued import CONNECT_SECONDS
from decisionbox_providers.warehouse.engines.server import Server, pool_of
from decisionbox_providers.warehouse.providers import Connection

_READABLE = """
o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND s.name IN ({datasets})
AND HAS_PERMS_BY_NAME(QUOTENAME(s.name) + '.' + QUOTENAME(o.name), 'OBJECT', 'SELECT') = 1
"""
# The driver gives no SQLSTATE, but its own words for one. The last is a deadlock's.
_LOST = r"link failure|[Cc]onnection|Serialization failure"


class SqlServer(Server):
    name = "SQL Server"
    dialect = "tsql"
    driver_errors = (mssql_python.Error, ConnectionStringParseError, RuntimeError)
    tables_sql = f"""
        SELECT s.name, o.name, CASE WHEN o.type = 'V' THEN 1 ELSE 0 END,
               (SELECT SUM(p.rows) FROM sys.partitions p
                WHERE p.object_id = o.object_id AND p.index_id < 2), NULL
        FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id WHERE {_READABLE}
    """
    # Its `timestamp` is a row version, and `text` can be neither compared nor grouped.
    columns_sql = f"""
        SELECT s.name, o.name, c.name,
               CASE WHEN t.name IN ('decimal', 'numeric')
                    THEN CONCAT(t.name, '(', c.precision, ',', c.scale, ')')
                    WHEN t.name = 'bit' THEN 'boolean'
                    WHEN t.name IN ('money', 'smallmoney') THEN 'decimal(19,4)'
                    WHEN t.name = 'timestamp' THEN 'rowversion'
                    WHEN t.name IN ('text', 'ntext') THEN 'legacy ' + t.name
                    ELSE COALESCE(t.name, 'other') END
        FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
        JOIN sys.columns c ON c.object_id = o.object_id
        LEFT JOIN sys.types t ON t.user_type_id = c.system_type_id
        WHERE {_READABLE} ORDER BY o.object_id, c.column_id
    """

    def __init__(self, connection: Connection[SqlServerConfig]) -> None:
        address = connection_string(connection)
        pool = pool_of(lambda: mssql_python.connect(address, timeout=CONNECT_SECONDS))
        super().__init__(connection, pool)

    def _cursor(self, session: sqlalchemy.PoolProxiedConnection, timeout: float) -> Any:
        driver: Any = session.driver_connection
        driver.timeout = math.ceil(timeout) + 1
        return driver.cursor()

    def _prepare(self, cursor: Any, max_rows: int, timeout: float) -> None:
        # Under some languages, '2024-01-02' is otherwise the first of February.
        cursor.execute(f"SET DATEFORMAT ymd; SET ROWCOUNT {max_rows + 1}")

    def _stopper(self, driver: Any, cursor: Any) -> Callable[[], object]:
        # The driver's only way to ODBC's SQLCancel. Without it the time limit still holds.
        return lambda: cursor.hstmt._cancel()

    def _explain(self, error: Exception, connecting: bool) -> tuple[type[WarehouseError], str]:
        if isinstance(error, ConnectionStringParseError):
            # Its own message quotes pieces of the string.
            return WarehouseMisconfigured, "write Server=host;Database=name;UID=user;PWD=password"
        message = re.sub(r"^(\[[^]]*\])+", "", getattr(error, "ddbc_error", "") or str(error))
        if "load the driver" in message:
            return WarehouseMisconfigured, "its driver needs libltdl7, libkrb5-3, libgssapi-krb5-2"
        if connecting:
            wrong = re.search("Login failed|Cannot open|certificate", message)
            return WarehouseMisconfigured if wrong else WarehouseUnavailable, message
        if getattr(error, "driver_error", "") == "Timeout expired":
            return QueryTimedOut, message
        lost = re.search(_LOST, getattr(error, "driver_error", ""))
        return WarehouseUnavailable if lost else QueryRejected, message


def connection_string(connection: Connection[SqlServerConfig]) -> str:
    config = connection.config
    if config.auth_method == "connection_string":
        return connection.credentials
    parts = {
        "Server": f"{config.host},{config.port}",
        "Database": config.database,
        "UID": config.user,
        "PWD": connection.credentials,
        "Encrypt": "yes" if config.encrypt else "no",
        "TrustServerCertificate": "yes" if config.trust_server_certificate else "no",
        "ApplicationIntent": "ReadOnly",
    }
    return ";".join(key + "={" + value.replace("}", "}}") + "}" for key, value in parts.items())
