import numpy as np
import pytest

from tests.scan.business.trades import car_washes, day_of, take
from tests.scan.scanning import discover


def watchlist(scanned, rule):
    return next(f for f in scanned.having(analysis="watchlist") if f.claim.analysis.rule == rule)


@pytest.mark.parametrize("seed", range(3))
def test_nobody_is_listed_where_all_keep_their_pace(seed):
    scanned = discover({"washes": car_washes(np.random.default_rng(seed))})

    assert scanned.having(analysis="watchlist") == []


def test_the_quiet_are_listed_by_name_with_their_value():
    washes = car_washes(np.random.default_rng(4))
    gone = np.argsort(-np.bincount(washes["member_id"]))[:25]
    washes = take(
        washes, ~(np.isin(washes["member_id"], gone) & (day_of(washes["washed_at"]) > 240))
    )

    listing = watchlist(discover({"washes": washes}), "quiet").evidence.listing

    at_risk = {row[0]: row[1] for row in listing.rows}
    assert listing.columns[:2] == ["entity", "at_risk"]
    assert set(gone) <= set(at_risk)
    assert len(at_risk) <= 28
    assert at_risk[gone[0]] == pytest.approx(washes["amount"][washes["member_id"] == gone[0]].sum())


def thinned(rng, fall, rise):
    """Some members lose four fifths of their later visits, and some of their earlier ones."""
    washes = car_washes(rng, visits=30_000)
    luck, later = rng.random(401)[washes["member_id"]], day_of(washes["washed_at"]) >= 182
    thin = np.where(later, luck < fall, luck > 1 - rise)
    return {"washes": take(washes, ~thin | (rng.random(len(thin)) < 0.2))}


def test_as_many_rising_as_falling_is_a_list_and_no_trend():
    found = watchlist(discover(thinned(np.random.default_rng(5), 0.2, 0.2)), "halved")

    assert "not a trend" in found.description
    assert len(found.evidence.listing.rows) == found.evidence.n
    assert all(later * 2 <= earlier for _, _, earlier, later in found.evidence.listing.rows)


def test_more_falling_than_rising_is_said_to_be_more_than_regression():
    found = watchlist(discover(thinned(np.random.default_rng(5), 0.3, 0)), "halved")

    assert "More fell than rose" in found.description


def test_a_concentration_lists_its_members():
    rng = np.random.default_rng(6)
    washes = car_washes(rng)
    washes["member_id"] = np.where(
        rng.random(12_000) < 0.5, washes["member_id"] % 40, washes["member_id"]
    )
    totals = np.bincount(washes["member_id"], washes["amount"])

    found = discover({"washes": washes}).one(top=0.2)

    assert found.evidence.listing.rows[0] == [totals.argmax(), pytest.approx(totals.max())]
    assert len(found.evidence.listing.rows) == found.evidence.n
