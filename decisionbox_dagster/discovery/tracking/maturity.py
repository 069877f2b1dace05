"""How long rows take to get their outcome, learnt from how old days change between runs.

Last week's orders have few returns only because the returns are still to come. No column need say
so: the next run sees those same days with more.
"""

import numpy as np

from decisionbox_dagster.model.tracking import Recent

# Outcomes that arrive move every day one way; corrections move them both ways.
_ONE_WAY = 0.8
_STRAGGLERS = 0.05
# Of what the days since have brought.
_WORTH_WAITING_FOR = 0.1


def lag_days(then: Recent, again: Recent, days_since: int) -> int:
    """`again` is the same days as `then`, as they are now."""
    before, after = np.array(then.totals[::-1]), np.array(again.totals[::-1])
    # A day that has been emptied was dropped by a retention rule.
    change = np.where(after != 0, after - before, 0)
    net = float(change.sum())
    if net == 0 or abs(net) < _ONE_WAY * np.abs(change).sum():
        return 0
    lag = int(np.argmax(np.cumsum(change) / net >= 1 - _STRAGGLERS)) + 1
    usual = float(np.abs(after[after != 0]).mean())
    return lag if abs(net) >= _WORTH_WAITING_FOR * usual * min(lag, max(days_since, 1)) else 0
