"""A small generated shop with one planted finding: the Nordics return three times as much."""

import csv
import random
import subprocess
import sys
from datetime import date, timedelta

COMMAND = [sys.executable, "-m", "decisionbox_dagster.cli"]
ENDLESS_QUERY = (
    "SELECT MAX(a.amount * b.amount * c.amount + d.amount) "
    "FROM orders a, orders b, orders c, orders d"
)


def write_shop(folder, planted=True, rows=4000):
    rng = random.Random(7)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "orders.csv").open("w", newline="") as file:
        orders = csv.writer(file)
        orders.writerow(["order_id", "ordered_at", "region", "channel", "status", "amount"])
        for number in range(1, rows + 1):
            region = rng.choice(["Nordics", "Iberia", "Benelux", "Alps"])
            returned = rng.random() < (0.3 if planted and region == "Nordics" else 0.1)
            day = date(2024, 1, 1) + timedelta(days=rng.randrange(364))
            status = "returned" if returned else "delivered"
            channel = rng.choice(["web", "app"])
            orders.writerow([number, day, region, channel, status, round(rng.uniform(20, 80), 2)])
    (folder / "stores.csv").write_text("code,city\nA,Oslo\nB,Porto\n")
    return folder


def shop_project(store, folder, **fields):
    from decisionbox_dagster.model.project import Project, WarehouseConfig

    warehouse = WarehouseConfig(provider="duckdb", config={"path": str(write_shop(folder))})
    return store.projects.add(Project(name="shop", warehouse=warehouse, **fields))


def decisionbox(*arguments, **options):
    """Run the command in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
