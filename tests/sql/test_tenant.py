import random
import tomllib
from pathlib import Path

import duckdb
import pytest

from decisionbox_dagster.sql.fence import Fence, Refused
from decisionbox_dagster.sql.tenant import Tenant
from decisionbox_providers.warehouse.base import (
    Column,
    ColumnType,
    QueryRejected,
    Table,
    WarehouseMisconfigured,
)
from tests.sql.fenced import (
    FILTER,
    Recorder,
    bag,
    fence_on,
    offline_fence,
    one_tenant,
    shop,
    source_with,
)

ACCEPTED = tomllib.loads(Path(__file__).with_name("fence_cases.toml").read_text())["accept"]


@pytest.fixture(scope="module")
def shops(request, tmp_path_factory):
    """Fences with and without the filter, and a way to run SQL as written on a one-tenant copy."""
    whole = source_with(shop(), request.param, tmp_path_factory.mktemp("whole"))
    copy = source_with(one_tenant(shop()), request.param, tmp_path_factory.mktemp("copy"))
    with (
        fence_on(whole, **FILTER) as filtered,
        fence_on(whole) as unfiltered,
        fence_on(copy) as alone,
    ):
        yield filtered, unfiltered, lambda sql: as_written(alone, sql)


def as_written(fence, sql):
    return bag(fence._warehouse.query(sql.rstrip(";"), max_rows=100_000, timeout=60).table)


def on(*engines):
    return pytest.mark.parametrize("shops", engines, indirect=True, scope="module")


@on("duckdb", "postgres")
def test_accepted_statements_see_one_tenant(shops):
    filtered, unfiltered, on_copy = shops
    for sql in ACCEPTED["any"] + ACCEPTED[filtered.dialect]:
        result = filtered.query(sql)
        assert bag(result.table) == on_copy(sql), sql
        assert as_written(unfiltered, result.sql) == on_copy(sql), sql
        assert bag(filtered.query(result.sql).table) == on_copy(sql), sql


class Queries:
    """Random queries of two columns, k and v. CTEs and aliases take the names of real tables."""

    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def query(self, depth, ctes=frozenset()):
        def inner(visible=ctes):
            return self.query(depth - 1, visible)

        shape = self.pick(["join", "cte", "set", "test", "scalar", "group"]) if depth else "table"
        a, b = self.pick([("a", "b"), ("orders", "customers"), ("customers", "orders")])
        if shape == "table":
            return f"SELECT {a}.k, {a}.v FROM {self.source(ctes)} AS {a}"
        if shape == "join":
            kind = self.pick(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
            return (
                f"SELECT {a}.k AS k, count({b}.v) AS v FROM ({inner()}) AS {a} {kind} "
                f"{self.source(ctes)} AS {b} ON {a}.k = {b}.k GROUP BY {a}.k"
            )
        if shape == "cte":
            name = self.pick(["orders", "customers", "recent"])
            body = inner(ctes | {name})
            return f"WITH {name} AS ({inner()}) SELECT k, v FROM ({body}) AS {a}"
        if shape == "set":
            operator = self.pick(["UNION", "UNION ALL", "EXCEPT", "INTERSECT"])
            return f"({inner()}) {operator} ({inner()})"
        if shape == "test":
            other = f"FROM ({inner()}) AS {b}"
            test = self.pick(
                [f"k IN (SELECT k {other})", f"NOT EXISTS (SELECT 1 {other} WHERE {b}.k = {a}.v)"]
            )
            return f"SELECT k, v FROM {self.source(ctes)} AS {a} WHERE {test}"
        if shape == "scalar":
            count = f"(SELECT count(*) FROM ({inner()}) AS {b})"
            return f"SELECT k, {count} AS v FROM {self.source(ctes)} AS {a}"
        return f"SELECT k, max(v) AS v FROM ({inner()}) AS {a} GROUP BY k"

    def source(self, ctes):
        name = self.pick(["orders", "customers", *sorted(ctes)])
        written = self.pick([name, name.upper(), f'"{name}"'])
        if name in ctes:
            return written
        value = "amount" if name == "orders" else "length(tenant)"
        where = self.pick(["", "", " WHERE tenant = 'other' OR 1 = 1", " WHERE customer_id > 3"])
        return f"(SELECT customer_id AS k, {value} AS v FROM {written}{where})"


@on("duckdb", "postgres")
def test_any_query_equals_the_same_on_a_one_tenant_copy(shops):
    filtered, unfiltered, on_copy = shops
    telling = 0
    for seed in range(120):
        sql = Queries(seed).query(depth=1 + seed % 3)
        expected = on_copy(sql)
        assert bag(filtered.query(sql).table) == expected, sql
        telling += as_written(unfiltered, sql) != expected
    assert telling > 90


@on("duckdb", "postgres", "mariadb")
def test_only_the_exact_tenant_and_shared_tables_are_seen(shops):
    filtered, _, _ = shops
    assert {table.name for table in filtered.catalogue} == {"orders", "customers", "regions"}
    assert set(bag(filtered.query("SELECT tenant FROM orders").table)) == {("o'hara",)}
    with pytest.raises(Refused, match="audit is hidden"):
        filtered.query("SELECT * FROM audit")


@on("duckdb", "postgres")
def test_an_error_never_quotes_another_tenant(shops):
    filtered, _, _ = shops
    for test in ("CAST(tenant AS INT) = 1", "CAST(tenant AS BOOLEAN)", "tenant::date IS NULL"):
        with pytest.raises(QueryRejected, match="o'hara"):
            filtered.query(f"SELECT 1 FROM orders WHERE {test}")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Numeric value 'SQL compilation error: other' is not recognized", "is withheld"),
        ("SQL compilation error: invalid identifier 'AMONT'", "AMONT"),
    ],
)
def test_without_a_barrier_only_errors_of_compilation_are_shown(message, shown):
    fence = offline_fence(Recorder("snowflake", QueryRejected(message)), Tenant("tenant", "a"))
    with pytest.raises(QueryRejected, match=shown):
        fence.query("SELECT 1 FROM orders")


def test_the_value_must_suit_the_column():
    catalogue = {Table("shop", "orders"): [Column("Shop_Id", ColumnType.INTEGER, "int")]}
    fence = Fence(Recorder("snowflake"), catalogue, Tenant("shop_id", "7"))
    assert 'WHERE "Shop_Id" = 7' in fence.render("SELECT 1 FROM orders")
    for tenant in (Tenant("shop_id", "7 OR 1=1"), Tenant("shop", "7", ("orders",))):
        with pytest.raises(WarehouseMisconfigured, match="No table has a column shop"):
            Fence(Recorder("mysql"), catalogue, tenant)


def test_listing_a_table_as_shared_does_not_lift_its_filter():
    fence = offline_fence(Recorder("duckdb"), Tenant("tenant", "a", ("orders",)))
    assert "\"tenant\" = 'a'" in fence.render("SELECT 1 FROM orders")


def test_half_a_filter_is_an_error(tmp_path):
    duckdb.sql("SELECT 1 AS tenant").to_csv(str(tmp_path / "t.csv"))
    with pytest.raises(WarehouseMisconfigured, match="both a field and a value"):
        fence_on(str(tmp_path), filter_field="tenant").__enter__()
