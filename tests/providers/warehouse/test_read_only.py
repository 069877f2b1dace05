"""What the connections themselves refuse, with no fence in front of them."""

import duckdb
import pyarrow as pa
import pytest

from decisionbox_providers.warehouse import parse_source
from decisionbox_providers.warehouse.base import QueryRejected
from tests.stand_ins.warehouses import Place, place

SALES = {"sales": pa.table({"id": [1, 2, 3]})}
WRITES = ["DELETE FROM sales", "DROP TABLE sales", "CREATE TABLE copy AS SELECT * FROM sales"]
WRITES.append("COMMIT; DELETE FROM sales")


def refuses(warehouse, statements):
    for sql in statements:
        with pytest.raises(QueryRejected):
            warehouse.query(sql, max_rows=10, timeout=60)
    assert [table.name for table in warehouse.list_tables()] == ["sales"]
    assert len(warehouse.query("SELECT * FROM sales", max_rows=10, timeout=60).table) == 3


def test_postgres_refuses_writes_even_as_superuser():
    wipe = "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM sales; SELECT 1'"
    with place("postgres", SALES, wipe, "CREATE SEQUENCE ids") as at, at.open() as warehouse:
        hidden = [
            "SELECT wipe()",
            "SELECT nextval('ids')",
            "SELECT set_config('transaction_read_only', 'off', false), wipe()",
            "SELECT 1) AS a; COMMIT; DELETE FROM sales; COMMIT; SELECT * FROM (SELECT 1",
        ]
        refuses(warehouse, WRITES + hidden)


def test_mariadb_refuses_writes():
    wipe = "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM sales; RETURN 1; END"
    with place("mariadb", SALES, wipe) as at, at.open() as warehouse:
        refuses(warehouse, [*WRITES, "SELECT wipe()"])


@pytest.mark.parametrize("name", ["sales.duckdb", "sales.parquet", "sales.csv"])
def test_duckdb_refuses_writes_and_files_outside_its_source(tmp_path, name):
    source, outside = tmp_path / name, tmp_path / "outside.csv"
    outside.write_text("secret\n1\n")
    with duckdb.connect(source if name.endswith("duckdb") else ":memory:") as database:
        database.from_arrow(SALES["sales"]).create("sales")
        if not name.endswith("duckdb"):
            database.execute(f"COPY sales TO '{source}'")
    before = source.read_bytes()
    files = [
        f"SELECT * FROM '{outside}'",
        f"SELECT * FROM read_text('{outside}')",
        f"SELECT * FROM glob('{tmp_path}/*')",
        f"COPY (SELECT 1) TO '{source}'",
        f"ATTACH '{tmp_path}/new.duckdb'",
        "SET enable_external_access = true",
    ]
    with Place(parse_source(str(source))).open() as warehouse:
        refuses(warehouse, WRITES + files)
    assert source.read_bytes() == before
    assert set(tmp_path.iterdir()) == {source, outside}


def test_a_view_in_a_duckdb_file_cannot_reach_outside_its_source(tmp_path, caplog):
    (folder := tmp_path / "source").mkdir()
    (outside := tmp_path / "outside.csv").write_text("secret\n1\n")
    with duckdb.connect(folder / "shop.duckdb") as database:
        database.from_arrow(SALES["sales"]).create("sales")
        database.execute(f"CREATE VIEW elsewhere AS FROM read_csv('{outside}')")
    with Place(parse_source(str(folder))).open() as warehouse:
        refuses(warehouse, ["FROM elsewhere", "FROM shop.elsewhere"])
    assert "Skipped elsewhere in shop.duckdb: Permission Error" in caplog.text
    with Place(parse_source(str(folder / "shop.duckdb"))).open() as warehouse:
        assert "main.sales" in warehouse.describe(warehouse.list_tables())
        with pytest.raises(QueryRejected, match="Permission Error"):
            warehouse.query("FROM elsewhere", max_rows=1, timeout=60)
