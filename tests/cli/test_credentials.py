"""A password reaches the secret store, encrypted, and nowhere else."""

import json
from urllib.parse import quote

import bson
import pyarrow.csv
import pytest

from tests.servers import PASSWORD, Database, free_port, postgres

SPELLINGS = [PASSWORD, quote(PASSWORD, safe=""), PASSWORD[:6]]


@pytest.fixture
def warehouse(shop):
    database = postgres().new_database()
    database.load({"orders": pyarrow.csv.read_csv(shop / "orders.csv")})
    return database


def places_with_the_password(home, database, *outputs):
    places = {str(file): file.read_bytes() for file in home.rglob("*") if file.is_file()}
    for name in database.list_collection_names():
        places[name] = b"".join(map(bson.encode, database[name].find()))
    places["the terminal"] = "".join(each.out + each.err for each in outputs).encode()
    assert any(name.endswith("runs.db") for name in places)
    return [name for name, held in places.items() if any(s.encode() in held for s in SPELLINGS)]


def test_a_password_is_kept_as_a_secret_and_a_wrong_one_does_not_replace_it(
    command, warehouse, home, database, monkeypatch
):
    monkeypatch.setenv("LOG_LEVEL", "debug")
    first = command("discover", warehouse.url, "--json")
    assert first.status == 0, first.err
    found = json.loads(first.out)
    assert "Nordics" in json.dumps(found["insights"][0])

    monkeypatch.delenv("LOG_LEVEL")
    wrong = command("discover", Database(warehouse.address.set(password=f"{PASSWORD}!")).url)
    assert (wrong.status, wrong.err.count("\n")) == (1, 1)
    assert "password" in wrong.err

    count = command("sql", found["project_id"], "SELECT COUNT(*) AS n FROM orders")
    assert count.out == "n\n4000\n"
    assert (home / "secret.key").stat().st_mode & 0o777 == 0o600
    assert places_with_the_password(home, database, first, wrong) == []


def test_a_crash_that_quotes_the_password_is_redacted_everywhere(
    command, warehouse, hooks, home, database, monkeypatch
):
    def crash(*_, **__):
        raise RuntimeError(f"lost {PASSWORD}")

    def wrap(inner, project):
        if database.discovery_runs.find_one():
            inner.list_tables = crash
        return inner

    hooks.register_warehouse_middleware("crash", wrap)
    monkeypatch.setenv("LOG_LEVEL", "debug")

    done = command("discover", warehouse.url)

    assert "Error: Unexpected RuntimeError: lost ***" in done.err
    assert places_with_the_password(home, database, done) == []


def test_an_unreachable_server_gets_one_line_and_no_project(command, store):
    done = command("discover", f"postgresql://me:{SPELLINGS[1]}@127.0.0.1:{free_port()}/shop")

    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "127.0.0.1" in done.err
    assert not any(spelling in done.err for spelling in SPELLINGS)
    assert store.projects.page() == []
