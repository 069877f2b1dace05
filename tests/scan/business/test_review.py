import numpy as np
import pytest

from tests.scan.business.trades import car_washes, day_of, take
from tests.scan.scanning import discover


def review(scanned):
    return next(
        i for i in scanned.insights if i.claim.analysis and i.claim.analysis.type == "review"
    )


def test_a_flat_period_is_background_and_no_finding():
    scanned = discover({"washes": car_washes(np.random.default_rng(1))})

    assert review(scanned).background
    assert scanned.having(analysis="review") == []


def test_growth_is_split_into_members_frequency_and_size():
    washes = car_washes(np.random.default_rng(2))
    day = day_of(washes["washed_at"])
    later, earlier = (day >= 182) & (day < 364), (day >= 0) & (day < 182)
    washes["amount"] = np.where(day >= 182, washes["amount"] * 1.3, washes["amount"]).round(2)

    scanned = discover({"washes": washes})

    found = scanned.findings[0]
    assert found is review(scanned)
    assert found.evidence.value == pytest.approx(washes["amount"][later].sum())
    assert found.evidence.baseline == pytest.approx(washes["amount"][earlier].sum())
    size = washes["amount"][later].mean() / washes["amount"][earlier].mean() - 1
    members = len(set(washes["member_id"][later]))
    assert f"{members} members" in found.description
    assert f"per wash ({size:+.1%})" in found.description
    assert "opening" not in found.description
    assert found.evidence.more_sql


def test_openings_and_closures_are_kept_apart_from_like_for_like():
    washes = car_washes(np.random.default_rng(3))
    day, branch = day_of(washes["washed_at"]), washes["branch"]
    washes = take(washes, ~((branch == "Quay") & (day < 200)) & ~((branch == "Mill") & (day > 300)))
    day, steady = day_of(washes["washed_at"]), ~np.isin(washes["branch"], ["Quay", "Mill"])
    sums = [washes["amount"][steady & (day // 182 == half)].sum() for half in (0, 1)]

    told = discover({"washes": washes}).one(analysis="review").description

    assert f"it is {sums[1] / sums[0] - 1:+.1%}".replace("-", "−") in told
    assert "branch “Quay” starts on 19 July 2024" in told
    assert "branch “Mill” stops on 27 October 2024" in told
