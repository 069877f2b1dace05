"""BigQuery, through its own client, which alone offers dry runs and a cap on bytes billed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import google.auth
from google.api_core import exceptions
from google.auth.exceptions import GoogleAuthError, TransportError
from google.cloud import bigquery
from google.oauth2 import service_account
from sqlglot import exp

from decisionbox_providers.warehouse import values
from decisionbox_providers.warehouse.base import (
    Column,
    QueryRejected,
    Rows,
    Table,
    WarehouseError,
    WarehouseMisconfigured,
    WarehouseUnavailable,
)
from decisionbox_providers.warehouse.column_types import column_type
from decisionbox_providers.warehouse.configs import BigQueryConfig
from decisionbox_providers.warehouse.engines.catalogued import Catalogued
from decisionbox_providers.warehouse.messages import one_line
from decisionbox_providers.warehouse.providers import Connection

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_REQUEST_SECONDS = 60
# By default the client retries for ten minutes, and a request never times out.
_BOUNDED: dict[str, Any] = {
    "retry": bigquery.DEFAULT_RETRY.with_timeout(_REQUEST_SECONDS),
    "timeout": _REQUEST_SECONDS,
}
_TRANSIENT = {"backendError", "internalError", "rateLimitExceeded", "quotaExceeded"}
_OVER_A_LIMIT = {"bytesBilledLimitExceeded", "responseTooLarge", "resourcesExceeded"}


class BigQuery(Catalogued):
    dialect = "bigquery"

    def __init__(self, connection: Connection[BigQueryConfig]) -> None:
        super().__init__(connection.datasets)
        self._config = config = connection.config
        self._labels = {"application": connection.tag}
        self.catalog = config.data_project_id or config.project_id
        with _translated():
            credentials = _credentials(connection)
            self._client = bigquery.Client(config.project_id, credentials, location=config.location)

    def list_tables(self) -> list[Table]:
        tables = []
        for dataset in self._datasets:
            with _translated(WarehouseMisconfigured):
                reference = bigquery.DatasetReference(str(self.catalog), dataset)
                listed = list(self._client.list_tables(reference, page_size=1000, **_BOUNDED))
            sizes = self._sizes(dataset)
            for item in listed:
                rows, version = sizes.get(item.table_id, (None, None))
                is_view, required = item.table_type == "VIEW", _required_filter(item.to_api_repr())
                tables.append(
                    Table(dataset, item.table_id, is_view, rows, version, self.catalog, required)
                )
        return tables

    def describe(self, tables: Sequence[Table]) -> dict[str, list[Column]]:
        columns: dict[str, list[Column]] = {}
        for dataset in {table.dataset for table in tables}:
            for table, name, native in self._records(
                f"SELECT table_name, column_name, data_type "
                f"FROM {self._path(dataset)}.INFORMATION_SCHEMA.COLUMNS "
                "WHERE is_hidden = 'NO' ORDER BY table_name, ordinal_position"
            ):
                column = Column(name, column_type(native), native)
                columns.setdefault(f"{dataset}.{table}", []).append(column)
        return {t.qualified: columns[t.qualified] for t in tables if t.qualified in columns}

    def query(self, sql: str, *, max_rows: int, timeout: float) -> Rows:
        options = bigquery.QueryJobConfig(
            labels=self._labels,
            maximum_bytes_billed=self._config.max_bytes_billed,
            job_timeout_ms=round(timeout * 1000) + 1000,
        )
        with _translated():
            job = self._client.query(sql, options, job_retry=None, **_BOUNDED)
            with self._running.statement(lambda: job.cancel(**_BOUNDED), timeout):
                result = job.result(
                    max_results=max_rows + 1,
                    retry=_BOUNDED["retry"],
                    timeout=timeout + _REQUEST_SECONDS,
                    job_retry=None,
                )
                rows = [tuple(row) for row in result]
        table = values.from_rows([field.name for field in result.schema], rows[:max_rows])
        return Rows(table, len(rows) > max_rows, job.total_bytes_billed or 0)

    def estimate_bytes(self, sql: str) -> int:
        options = bigquery.QueryJobConfig(dry_run=True, use_query_cache=False, labels=self._labels)
        with _translated():
            job = self._client.query(sql, options, job_retry=None, **_BOUNDED)
        return int(job.total_bytes_processed or 0)

    def close(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def _sizes(self, dataset: str) -> dict[str, tuple[int, str]]:
        # Listing gives no sizes, and a role may be denied these.
        with suppress(QueryRejected):
            found = self._records(
                "SELECT table_id, row_count, last_modified_time "
                f"FROM {self._path(dataset)}.__TABLES__ WHERE type = 1"
            )
            return {name: (rows, f"{changed}/{rows}") for name, rows, changed in found}
        return {}

    def _path(self, dataset: str) -> str:
        return f"{_quoted(str(self.catalog))}.{_quoted(dataset)}"


def _credentials(connection: Connection[BigQueryConfig]) -> Any:
    if connection.config.auth_method == "adc":
        return google.auth.default(scopes=_SCOPES)[0]
    # Other kinds of credential file can name a command to run or a file to send.
    accounts: Any = service_account.Credentials
    try:
        return accounts.from_service_account_info(
            json.loads(connection.credentials), scopes=_SCOPES
        )
    except (ValueError, AttributeError):
        raise WarehouseMisconfigured("The key is not a service account's JSON key.") from None


def _required_filter(table: dict[str, Any]) -> str | None:
    by_time, by_range = table.get("timePartitioning", {}), table.get("rangePartitioning", {})
    if not (table.get("requirePartitionFilter") or by_time.get("requirePartitionFilter")):
        return None
    column = _quoted(by_range.get("field") or by_time.get("field") or "_PARTITIONTIME")
    lowest = "-9223372036854775807" if by_range else "'0001-01-01'"
    return f"{column} IS NULL OR {column} >= {lowest}"


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("bigquery")


@contextmanager
def _translated(at_fault: type[WarehouseError] = QueryRejected) -> Iterator[None]:
    try:
        yield
    except exceptions.GoogleAPICallError as error:
        detail = error.errors[0] if error.errors else {}
        reason, message = detail.get("reason"), one_line(detail.get("message") or error.message)
        if isinstance(error, exceptions.Unauthorized) or "bigquery.jobs.create" in message:
            raise WarehouseMisconfigured(message) from None
        on_their_side = isinstance(error, exceptions.ServerError) and reason not in _OVER_A_LIMIT
        if reason in _TRANSIENT or on_their_side:
            raise WarehouseUnavailable(message) from None
        raise at_fault(message) from None
    except (exceptions.RetryError, TransportError, OSError) as error:
        raise WarehouseUnavailable(f"Cannot reach BigQuery: {one_line(error)}") from None
    except GoogleAuthError as error:
        raise WarehouseMisconfigured(f"Cannot sign in to BigQuery: {one_line(error)}") from None
