from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from decisionbox_dagster.model.project import Project, WarehouseConfig
from decisionbox_dagster.model.run import RunOptions
from decisionbox_dagster.orchestration.in_process import run_here
from tests.reports.receivers import web

__all__ = ["web"]

FIRST_DAY = date(2024, 1, 1)
REGIONS = np.array(["Nordics", "Iberia", "Benelux", "Alps"])


class Shop:
    """Orders that arrive day by day. A return shows up to `lag` days after its order."""

    def __init__(self, folder, services, instance, seed=1):
        self.services, self.instance = services, instance
        self.path, self.rng, self.days, self.lag = (
            folder / "orders.parquet",
            np.random.default_rng(seed),
            0,
            0,
        )
        self.rows = []
        warehouse = WarehouseConfig(provider="duckdb", config={"path": str(self.path)})
        self.project = services.store.projects.add(Project(name="shop", warehouse=warehouse))

    @property
    def today(self):
        return FIRST_DAY + timedelta(self.days)

    def trade(self, days, nordics=0.1, rest=0.1, per_day=400):
        size = days * per_day
        day = self.days + np.repeat(np.arange(days), per_day)
        region = self.rng.integers(4, size=size)
        returned = self.rng.random(size) < np.where(region == 0, nordics, rest)
        known_on = np.where(returned, day + self.rng.integers(self.lag + 1, size=size), 10**6)
        self.rows.append(np.array([day, region, known_on]))
        self.days += days
        return self

    def run(self, timed=True, **options):
        day, region, known_on = np.concatenate(self.rows, axis=1)
        columns = {
            "order_id": np.arange(len(day)),
            "region": REGIONS[region],
            "status": np.where(known_on < self.days, "returned", "delivered"),
        }
        if timed:
            columns["ordered_at"] = np.datetime64(FIRST_DAY) + day
        pq.write_table(pa.table(columns), self.path)
        run = run_here(self.services, self.instance, self.project, RunOptions(**options))
        assert run.status == "completed", run.error
        return self.services.store.discoveries.get(run.discovery_id)


@pytest.fixture
def shop(tmp_path, services, instance):
    return Shop(tmp_path, services, instance)
