"""What a project says about its outcomes, tables, columns, roles and joins."""

import numpy as np
import pytest

from tests.scan.scanning import discover
from tests.scan.tables import Draw, dates, times

draw = Draw(5000)
SITE, PEN = draw.pick("fjord loch bay reef"), draw.whole(200)
FEED = draw.of(900).pick("krill soy algae")
LOT = draw.pick(np.arange(20) * 7 + 100)
TABLES = {
    "harvests": {
        "on": dates(draw.whole(25)),
        "site": SITE,
        "origin": PEN + 300,
        "lot": LOT,
        "lice": draw.chance(0.15 * times(2.5, SITE == "loch")),
        "omega": draw.amounts(3 * times(1.3, SITE == "reef"), 0.3),
        "pale": draw.chance(0.1 * times(2.5, FEED[PEN + 300] == "soy")),
        "bruised": draw.chance(0.1 * times(4, LOT == 170)),
    },
    "pens": {"number": np.arange(900), "feed": FEED},
}


@pytest.fixture(scope="module")
def plain():
    return discover(TABLES)


def test_a_named_outcome_comes_first(plain):
    assert plain.findings[0] is not plain.one(measured=["omega"])
    found = discover(TABLES, outcomes=[{"column": "harvests.omega"}])
    assert found.findings[0] is found.one(measured=["omega"])


@pytest.mark.parametrize(
    ("good", "severities"), [("down", {"critical", "high"}), ("up", {"medium"})]
)
def test_severity_follows_the_good_direction(good, severities):
    found = discover(TABLES, outcomes=[{"column": "harvests.lice", "good": good}])
    finding = found.one(measured=["lice"])
    assert finding.good == good
    assert finding.severity in severities


def test_an_outcome_may_be_one_value():
    found = discover(TABLES, outcomes=[{"column": "harvests.lice", "value": False, "good": "up"}])
    finding = found.one(measured=["lice"])
    assert finding.claim.direction == "down"
    assert finding.evidence.value == pytest.approx(
        1 - TABLES["harvests"]["lice"][SITE == "loch"].mean()
    )


def test_an_outcome_may_be_a_number_of_few_values():
    stars = np.minimum(1 + draw.whole(5) + 2 * (SITE == "bay"), 5)
    tables = {"harvests": {"on": TABLES["harvests"]["on"], "site": SITE, "c9": stars}}
    found = discover(tables, outcomes=[{"column": "harvests.c9", "good": "up"}])
    best = found.findings[0]
    assert (best.claim.measure.agg, best.claim.direction) == ("mean", "up")
    assert best.evidence.value == pytest.approx(stars[SITE == "bay"].mean())


@pytest.mark.parametrize("spelt", ["harvests.site", "SITE", "main.harvests.s*"])
def test_an_excluded_column_is_never_read(plain, spelt):
    assert plain.having(by=["site"])
    found = discover(TABLES, exclude_columns=[spelt])
    queries = [step.query or "" for step in found.steps.values()]
    assert not any("site" in sql for sql in queries + [f.evidence.sql for f in found.findings])
    assert found.schema.table("harvests").column("site").common == []


def test_an_excluded_table_is_named_as_left_out():
    found = discover(TABLES, exclude_tables=["harvests"])
    assert found.names == []
    assert "Left out: main.harvests (the project excludes it)." in found.coverage


def test_a_corrected_role_is_used(plain):
    assert plain.role("harvests", "lot") == "amount"
    found = discover(TABLES, roles={"harvests.lot": "category"})
    found.one(measured=["bruised"], segment={"lot": 170})


def test_a_role_that_a_column_cannot_play_leaves_it_out():
    found = discover(TABLES, roles={"harvests.site": "amount", "harvests.omega": "time"})
    assert found.role("harvests", "site") == found.role("harvests", "omega") == "ignored"


def test_a_stated_join_is_used(plain):
    assert plain.having(by=["feed"]) == []
    found = discover(TABLES, joins={"harvests.origin": "pens.number"})
    finding = found.one(measured=["pale"], segment={"feed": "soy"})
    assert finding.claim.cluster == "harvests.origin"


def test_an_inferred_join_can_be_removed():
    harvests = dict(TABLES["harvests"])
    harvests["pen_number"] = harvests.pop("origin")
    tables = TABLES | {"harvests": harvests}
    assert discover(tables).having(by=["feed"])
    assert discover(tables, joins={"harvests.pen_number": None}).having(by=["feed"]) == []


def test_a_stated_join_to_a_column_that_repeats_is_not_made():
    found = discover(TABLES, joins={"harvests.site": "pens.feed"})
    assert found.schema.table("harvests").links == []
