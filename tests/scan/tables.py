"""Seeded columns for small tables."""

import numpy as np
import pyarrow as pa

# A Monday.
START = np.datetime64("2023-01-02")


class Draw:
    """Columns of one length."""

    def __init__(self, rows, seed=0):
        self.rows, self.rng = rows, np.random.default_rng(seed)

    def of(self, rows):
        """For another table, from the same stream."""
        return Draw(rows, self.rng)

    def ids(self):
        return np.arange(1, self.rows + 1)

    def whole(self, below, weights=None):
        shares = None if weights is None else np.divide(weights, np.sum(weights))
        return self.rng.choice(below, self.rows, p=shares)

    def pick(self, values, weights=None):
        """`values` may be words in one string."""
        values = np.array(values.split() if isinstance(values, str) else values)
        return values[self.whole(len(values), weights)]

    def chance(self, rate):
        return self.rng.random(self.rows) < rate

    def skewed(self, mean=1.0, spread=0.5):
        return mean * self.rng.lognormal(-(spread**2) / 2, spread, self.rows)

    def amounts(self, mean=50.0, spread=0.5):
        return self.skewed(mean, spread).round(2)

    def moments(self, day):
        """A time of day on each of the numbered days."""
        return later(dates(day), self.rng.random(self.rows))

    def wandering(self, spread, memory):
        """A factor for each day, of which `memory` is carried into the next."""
        shocks, level = self.rng.normal(0, spread, self.rows), np.zeros(self.rows)
        level[0] = shocks[0]
        for day in range(1, self.rows):
            level[day] = memory * level[day - 1] + np.sqrt(1 - memory**2) * shocks[day]
        return np.exp(level)


def dates(day):
    return START + np.asarray(day).astype("timedelta64[D]")


def later(times, days):
    return times.astype("datetime64[s]") + (days * 86_400).astype("timedelta64[s]")


def day_of(text):
    return int((np.datetime64(text[:10]) - START).astype(int))


def times(factor, where):
    return np.where(where, factor, 1.0)


def without(values, missing):
    return pa.array(values, mask=missing)


def only(columns, kept):
    """`kept` is a mask, or row numbers."""
    kept = np.flatnonzero(kept) if kept.dtype == bool else kept
    return {name: pa.array(values).take(kept) for name, values in columns.items()}
