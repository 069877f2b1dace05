"""A small shop with two tenants, on any engine, and fences around it."""

import random
from collections import Counter
from contextlib import contextmanager
from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from decisionbox_dagster.sql.connect import config_of, open_fence
from decisionbox_dagster.sql.fence import Fence
from decisionbox_providers.warehouse import parse_source
from decisionbox_providers.warehouse.base import Column, ColumnType, Rows, Table
from tests import servers

TENANT = "o'hara"
FILTER = {"filter_field": "tenant", "filter_value": TENANT, "shared_tables": ["regions"]}


def shop():
    chance = random.Random(5)
    tenants = [TENANT, TENANT, "other", "other", "O'Hara", None]
    customers = [
        {"customer_id": n % 12, "tenant": chance.choice(tenants), "region": chance.choice("NSEW")}
        for n in range(24)
    ]
    orders = [
        {
            "order_id": n,
            "tenant": chance.choice(tenants),
            "customer_id": chance.choice([*range(14), None]),
            "amount": chance.randrange(20),
            "note": chance.choice(["gift", "please delete; drop table orders", None]),
            "updated_at": datetime(2025, 1, 1) + timedelta(days=n),
        }
        for n in range(80)
    ]
    return {
        "orders": pa.Table.from_pylist(orders),
        "customers": pa.Table.from_pylist(customers),
        "regions": pa.table({"region": list("NSEW"), "continent": list("AABB")}),
        "audit": pa.table({"entry": ["belongs to no tenant"]}),
    }


def one_tenant(tables, tenant=TENANT):
    return {
        name: rows.filter(pc.field("tenant") == tenant) if "tenant" in rows.column_names else rows
        for name, rows in tables.items()
    }


def source_with(tables, engine, folder):
    """A SOURCE that holds the tables."""
    if engine != "duckdb":
        database = getattr(servers, engine)().new_database()
        database.load(tables)
        return database.url
    with duckdb.connect(folder / "shop.duckdb") as database:
        for name, rows in tables.items():
            database.from_arrow(rows).create(f'"{name}"')
    return str(folder / "shop.duckdb")


@contextmanager
def fence_on(text, **settings):
    source = parse_source(text)
    with open_fence(config_of(source).model_copy(update=settings), source.credentials) as fence:
        yield fence


def bag(table):
    """The rows, in any order."""
    return Counter(zip(*(column.to_pylist() for column in table.columns), strict=True))


class Recorder:
    """A warehouse that only notes what reaches it."""

    def __init__(self, dialect, error=None):
        self.dialect, self.error, self.statements = dialect, error, []

    def query(self, sql, *, max_rows, timeout):
        self.statements.append(sql)
        if self.error:
            raise self.error
        return Rows(pa.table({}))


def offline_fence(warehouse, tenant=None):
    catalogue = {
        Table("public", name): [Column(c, ColumnType.TEXT, "varchar") for c in rows.column_names]
        for name, rows in shop().items()
    }
    return Fence(warehouse, catalogue, tenant)
