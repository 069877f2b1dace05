"""A whole discovery under a tenant filter, from the command line."""

import json

import pyarrow as pa
import pytest

from tests.shop import decisionbox
from tests.sql.fenced import fence_on, source_with
from tests.sql.planted import planted_shop

pytestmark = pytest.mark.slow

THEIR_SECRET = "Atlantis"


def two_tenants():
    """The other tenant is larger, uses the same order ids, and has a region of its own."""
    ours, theirs = planted_shop("acme"), planted_shop("ACME", seed=4, orders=9000)
    regions = pa.repeat(THEIR_SECRET, len(theirs["Customers"]))
    theirs["Customers"] = theirs["Customers"].set_column(1, "Home Region", regions)
    both = {name: pa.concat_tables([theirs[name], ours[name]]) for name in ours}
    return both | {"audit": pa.table({"entry": [THEIR_SECRET] * 100, "size": range(100)})}


def discover(*arguments):
    done = decisionbox("discover", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def figures(insight):
    return [insight["evidence"].get(name) for name in ("value", "baseline", "n")]


@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_a_filtered_discovery_equals_one_on_the_tenants_copy(engine, database, tmp_path):
    (tmp_path / "copy").mkdir()
    shared = source_with(two_tenants(), engine, tmp_path)
    filtered = discover(shared, "--filter", "tenant=acme")
    alone = discover(source_with(planted_shop("acme"), engine, tmp_path / "copy"))

    assert len(alone["insights"]) >= 5
    for ours, expected in zip(filtered["insights"], alone["insights"], strict=True):
        for part in ("name", "description", "claim", "severity"):
            assert ours[part] == expected[part]
        assert figures(ours) == pytest.approx(figures(expected))
    titles = [[each["title"] for each in run["recommendations"]] for run in (filtered, alone)]
    assert titles[0] == titles[1]

    stored = [row for name in database.list_collection_names() for row in database[name].find()]
    assert THEIR_SECRET not in str(stored)

    # The evidence carries the filter, so it holds for a reader who has none.
    with fence_on(shared) as unfiltered:
        for insight in filtered["insights"]:
            [row] = unfiltered.query(insight["evidence"]["sql"]).table.to_pylist()
            assert list(row.values()) == pytest.approx(figures(insight))
