import re

import numpy as np

from tests.scan.scanning import discover


def trial(seed, lift, treated=0.5, rows=40_000):
    rng = np.random.default_rng(seed)
    new = rng.random(rows) < treated
    return {
        "signups": {
            "signup_id": np.arange(rows),
            "onboarding": np.where(new, "video", "control"),
            "converted": rng.random(rows) < 0.2 * np.where(new, lift, 1),
        }
    }


def test_a_small_lift_is_reported_with_its_interval_and_the_split():
    found = discover(trial(1, 1.1)).one(by=["onboarding"])

    low, high = map(float, re.search(r"of \+(.+)% to \+(.+?)%", found.description).groups())
    assert found.claim.analysis.control == "control"
    assert low < 10 < high
    assert 7 < high - low < 10
    assert "is even within chance" in found.description


def test_a_large_lift_is_reported_once():
    assert discover(trial(2, 1.6)).one(by=["onboarding"]).claim.analysis.type == "experiment"


def test_no_lift_is_background_with_its_interval():
    scanned = discover(trial(3, 1.0))

    (told,) = scanned.insights
    assert scanned.findings == []
    assert told.name.startswith("No clear difference")
    assert re.search(r"interval of −.+ to \+", told.description)


def test_a_skewed_split_is_pointed_out():
    assert "is not even" in discover(trial(4, 1.2, treated=0.48)).findings[0].description
