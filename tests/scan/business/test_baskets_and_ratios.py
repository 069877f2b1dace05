import numpy as np
import pytest

from tests.scan.business.trades import garden_centre
from tests.scan.scanning import discover


@pytest.mark.parametrize("seed", range(2))
def test_independent_lines_give_no_pair_share_or_ratio(seed):
    scanned = discover(garden_centre(np.random.default_rng(seed)))

    assert scanned.having(analysis="together") == []
    assert scanned.having(agg="ratio") == []


def pots_with_soil():
    rng = np.random.default_rng(3)
    tables = garden_centre(rng)
    lines = tables["receipt_lines"]
    article, receipt = lines["article_id"], lines["receipt_id"]
    # Pots and soil are rare, apart from a tenth of the receipts that start with both.
    article[(article > 10) & (article <= 30) & (rng.random(len(article)) < 0.9)] += 40
    starts = np.flatnonzero((np.diff(receipt, prepend=0) > 0)[:-1] & (np.diff(receipt) == 0))[::10]
    article[starts], article[starts + 1] = 11, 21
    return tables


def test_aisles_that_share_receipts_are_found():
    tables = pots_with_soil()
    article, receipt = (tables["receipt_lines"][name] for name in ("article_id", "receipt_id"))
    holds = {
        aisle: set(receipt[(article - 1) // 10 == at]) for aisle, at in (("pots", 1), ("soil", 2))
    }

    found = discover(tables).one(analysis="together")

    given = found.claim.segment[0].value
    assert {given, found.claim.measure.value} == {"pots", "soil"}
    assert found.evidence.value == pytest.approx(
        len(holds["pots"] & holds["soil"]) / len(holds[given])
    )


def test_a_share_of_spend_differs_along_a_scale_of_ranges():
    rng = np.random.default_rng(4)
    tables = garden_centre(rng)
    lines = tables["receipt_lines"]
    small = np.isin(tables["customers"]["plot"], ["Under 50", "50-99"])[lines["customer_id"] - 1]
    switched = small & (rng.random(len(small)) < 0.25)
    lines["article_id"] = np.where(
        switched, -(-lines["article_id"] // 10) * 10, lines["article_id"]
    )
    own = (lines["article_id"] - 1) % 10 >= 7

    found = discover(tables).one(agg="ratio")

    assert set(found.claim.segment[0].value) == {"Under 50", "50-99"}
    assert found.evidence.value == pytest.approx(
        lines["revenue"][small & own].sum() / lines["revenue"][small].sum()
    )


def test_a_discount_is_measured_over_the_shelf_value():
    rng = np.random.default_rng(5)
    tables = garden_centre(rng)
    lines = tables["receipt_lines"]
    shelf, is_seeds = lines["revenue"], lines["article_id"] <= 10
    lines["rebate"] = (shelf * np.where(is_seeds, 0.4, 0.1) * (rng.random(len(shelf)) < 0.7)).round(
        2
    )
    lines["revenue"] = (shelf - lines["rebate"]).round(2)

    scanned = discover(tables)

    overall = scanned.one(agg="ratio", by=[])
    assert overall.evidence.value == pytest.approx(lines["rebate"].sum() / shelf.sum())
    assert "for “seeds”" in overall.description
    assert scanned.one(agg="ratio", by=["aisle"]).evidence.value == pytest.approx(0.28, abs=0.02)
    assert scanned.having(agg="mean", measured=["rebate"]) == []


@pytest.mark.parametrize(("tool_cost", "findings"), [(0.85, 1), (0.6, 0)])
def test_a_margin_from_unit_prices_is_weighted_by_quantity(tool_cost, findings):
    rng = np.random.default_rng(6)
    tables = garden_centre(rng)
    lines = tables["receipt_lines"]
    price, is_tool = lines.pop("revenue"), (lines["article_id"] - 1) // 10 == 4
    cost = (price * np.where(is_tool, tool_cost, 0.6) * rng.uniform(0.9, 1.1, len(price))).round(2)
    quantity = rng.integers(1, 6, len(price))
    lines |= {"unit_price": price, "unit_cost": cost, "quantity": quantity}

    scanned = discover(tables)

    overall = scanned.one(label="margin", by=[])
    assert overall.evidence.value == pytest.approx(1 - cost @ quantity / (price @ quantity))
    assert (
        len(scanned.having(label="margin", segment={"aisle": "tools"}, direction="down"))
        == findings
    )
