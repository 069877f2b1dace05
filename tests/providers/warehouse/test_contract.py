"""What every warehouse must do. docs/warehouses.md says how to run this against a live service."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, datetime

import pyarrow as pa
import pytest
from sqlglot import transpile

from decisionbox_providers.warehouse import check_connection, parse_source
from decisionbox_providers.warehouse.base import (
    ColumnType,
    QueryCancelled,
    QueryRejected,
    QueryTimedOut,
)
from tests.stand_ins.warehouses import Place, place

SALES = pa.table(
    {
        "id": range(30),
        "amount": [n * 1.5 for n in range(30)],
        "city": ["Oslo", "O'Fallon", None] * 10,
        "sold_on": [date(2025, 1, n + 1) for n in range(30)],
    }
)
VIEW = "CREATE VIEW {0}.large_sales AS SELECT id FROM {0}.sales WHERE amount > 30"
ENGINES = ["duckdb", "postgres", "mariadb", "snowflake", "bigquery", "redshift", "databricks"]
ENGINES.append(pytest.param("mysql", marks=pytest.mark.slow))
if os.environ.get("DECISIONBOX_TEST_SOURCE"):
    ENGINES = [pytest.param("live", marks=pytest.mark.enable_socket)]

# Each dialect's way to write a time with a zone, JSON or an array, and bytes.
VALUES = {
    "duckdb": ("TIMESTAMPTZ '2025-01-02 03:00:00+02:00'", "[1, 2]", "'ab'::BLOB"),
    "postgres": ("TIMESTAMPTZ '2025-01-02 03:00:00+02:00'", "'[1,2]'::json", "'ab'::bytea"),
    "mysql": ("FROM_UNIXTIME(1735779600)", "JSON_ARRAY(1, 2)", "x'6162'"),
    "snowflake": ("'2025-01-02 03:00:00+02:00'::TIMESTAMP_TZ", "PARSE_JSON('[1,2]')", "X'6162'"),
    "bigquery": ("TIMESTAMP '2025-01-02 03:00:00+02:00'", "[1, 2]", "b'ab'"),
    "redshift": ("'2025-01-02 03:00:00+02:00'::TIMESTAMPTZ", "ARRAY(1, 2)", "'ab'::VARBYTE"),
    "databricks": ("TIMESTAMP '2025-01-02 03:00:00+02:00'", "ARRAY(1, 2)", "CAST('ab' AS BINARY)"),
    "tsql": ("CAST('2025-01-02 03:00:00+02:00' AS DATETIMEOFFSET)", "'[1, 2]'", "0x6162"),
}


@pytest.fixture(scope="module", params=ENGINES)
def warehouse(request):
    if request.param == "live":
        source = parse_source(os.environ["DECISIONBOX_TEST_SOURCE"])
        with Place(source).open(os.environ.get("DECISIONBOX_TEST_CREDENTIALS")) as opened:
            yield opened
    else:
        with place(request.param, {"sales": SALES}, VIEW) as at, at.open() as opened:
            yield opened


@pytest.fixture(scope="module")
def tables(warehouse):
    return {table.name.lower(): table for table in warehouse.list_tables()}


@pytest.fixture(scope="module")
def run(warehouse, tables):
    def query(sql, max_rows=100, timeout=120):
        [sql] = transpile(sql.format(sales=tables["sales"].qualified), write=warehouse.dialect)
        return warehouse.query(sql, max_rows=max_rows, timeout=timeout)

    return query


@pytest.fixture
def endless():
    copies = " CROSS JOIN ".join(f"{{sales}} AS t{n}" for n in range(9))
    return f"SELECT MAX({' + '.join(f't{n}.amount' for n in range(9))}) AS most FROM {copies}"


def test_lists_and_describes_tables_and_views(warehouse, tables):
    assert {name: table.is_view for name, table in tables.items()} == {
        "sales": False,
        "large_sales": True,
    }
    assert check_connection(warehouse) == [tables["sales"].dataset]
    described = warehouse.describe([tables["sales"]])
    assert [(c.name.lower(), c.type) for columns in described.values() for c in columns] == [
        ("id", ColumnType.INTEGER),
        ("amount", ColumnType.NUMBER),
        ("city", ColumnType.TEXT),
        ("sold_on", ColumnType.DATE),
    ]


@pytest.mark.parametrize(("cap", "truncated"), [(5, True), (29, True), (30, False)])
def test_rows_come_in_order_up_to_the_cap(run, cap, truncated):
    rows = run("SELECT * FROM {sales} ORDER BY id LIMIT 1000", max_rows=cap)
    assert rows.table.rename_columns(SALES.column_names).equals(SALES[:cap])
    assert rows.truncated == truncated


def test_no_rows_still_name_their_columns(run):
    rows = run("SELECT id, city FROM {sales} WHERE id < 0").table
    assert (len(rows), [name.lower() for name in rows.column_names]) == (0, ["id", "city"])


def test_values_are_the_same_from_every_engine(warehouse):
    zoned, array, binary = VALUES[warehouse.dialect]
    decimal = "NUMERIC" if warehouse.dialect == "bigquery" else "DECIMAL(10, 2)"
    text = f"{'N' * (warehouse.dialect == 'tsql')}'100%s :ü ?'"
    sql = (
        f"SELECT CAST(19.99 AS {decimal}) AS a, {zoned} AS b, {array} AS c, {binary} AS d, "
        f"{text} AS e, 9007199254740993 AS f"
    )
    [row] = warehouse.query(sql, max_rows=1, timeout=120).table.to_pylist()
    expected = [19.99, datetime(2025, 1, 2, 1), "[1, 2]", b"ab", "100%s :ü ?", 9007199254740993]
    assert [(value, type(value)) for value in row.values()] == [(v, type(v)) for v in expected]


def test_a_wrong_statement_is_rejected_in_one_line_and_harms_nothing(run):
    with pytest.raises(QueryRejected, match=r"(?i)^[^\n]*amont[^\n]*$"):
        run("SELECT amont FROM {sales}")
    assert len(run("SELECT id FROM {sales}").table) == 30


def test_threads_share_a_warehouse(run):
    def count(n):
        return run(f"SELECT COUNT(*) AS n FROM {{sales}} WHERE id < {n}").table[0][0].as_py()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count, range(8))) == list(range(8))


def test_times_out(run, endless):
    with pytest.raises(QueryTimedOut):
        run(endless, timeout=0.3)
    assert len(run("SELECT id FROM {sales}").table) == 30


def test_cancels(warehouse, run, endless):
    with ThreadPoolExecutor(1) as threads:
        running = threads.submit(run, endless)
        while not wait([running], timeout=0.2).done:
            warehouse.cancel()
    with pytest.raises(QueryCancelled):
        running.result()
    assert len(run("SELECT id FROM {sales}").table) == 30
