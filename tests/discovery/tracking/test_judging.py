"""The verdict's error rates, on simulated weeks of a gap that was reported at 20% against 10%."""

import math
from collections import Counter

import numpy as np
import pytest

from decisionbox_dagster.discovery.tracking.daily import rate_error
from decisionbox_dagster.discovery.tracking.judging import Judge
from decisionbox_dagster.model.tracking import Figure
from tests.discovery.playbook.findings import finding

TRIALS = 2000


def verdicts(own, rest, n):
    rng = np.random.default_rng(3)

    def figure(own, rest, n):
        value, baseline = rng.binomial(n, own) / n, rng.binomial(3 * n, rest) / (3 * n)
        errors = rate_error(value, n), rate_error(baseline, 3 * n)
        error = math.hypot(*errors)
        return Figure(value=value, baseline=baseline, n=n, error=error, value_error=errors[0])

    claim = finding().claim
    judges = (Judge(claim, "bad", figure(0.2, 0.1, 2000)) for _ in range(TRIALS))
    return Counter(judge.verdict([figure(own, rest, n)])[0] for judge in judges)


@pytest.mark.parametrize("n", [30, 100, 1000, 100_000])
def test_a_gap_that_stays_is_almost_never_news(n):
    assert verdicts(0.2, 0.1, n)["same"] >= 0.997 * TRIALS


@pytest.mark.parametrize(("own", "move"), [(0.35, "stronger"), (0.1, "gone")])
def test_a_real_move_is_seen_once_there_are_rows_enough(own, move):
    assert verdicts(own, 0.1, 10_000)[move] >= 0.95 * TRIALS


def test_a_gap_that_only_narrows_is_not_resolved():
    assert verdicts(0.15, 0.1, 2000)["gone"] <= 0.002 * TRIALS
