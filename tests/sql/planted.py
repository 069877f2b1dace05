"""A shop of two tenants with a finding of each kind, under names and types that engines dispute."""

from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pyarrow as pa

START = datetime(2024, 1, 1)
STEPS = ["visit", "cart", "address", "paid"]


def planted_shop(tenant="acme", seed=3, customers=1200, orders=7000):
    chance = np.random.default_rng(seed)
    keys = np.array([str(UUID(bytes=chance.bytes(16))) for _ in range(customers)])
    region = chance.choice(["Köln", "O'Fallon", "Москва", "50% \\ south"], customers)
    member = chance.random(customers) < 0.4
    appetite = chance.lognormal(0, 1.1, customers) * np.where(member, 2.5, 1)
    buyer = chance.choice(customers, orders, p=appetite / appetite.sum())
    channel = chance.choice(["web", "app", "shop"], orders)
    day = chance.integers(0, 364, orders)
    # The shop's orders halve for the last third of the year.
    day = np.where(
        (channel == "shop") & (day > 240) & (chance.random(orders) < 0.6), day % 240, day
    )
    placed = [START + timedelta(int(d), int(chance.integers(86_400))) for d in day]
    units = chance.integers(1, 40, orders)
    returned = chance.random(orders) < 0.06 + 0.2 * (region[buyer] == "Москва") + 0.2 * (units > 30)
    days_to_ship = chance.gamma(4, 0.5, orders) * np.where(channel == "app", 2, 1)
    price = chance.lognormal(3, 0.3, orders) * np.where(day >= 180, 1.4, 1)
    lost = (day >= 100) & (day < 114) & (chance.random(orders) < 0.8)
    tables = {
        "Customers": {"customer_id": keys, "Home Region": region, "is_member": member},
        "order": {
            "order_id": np.arange(orders),
            "customer_id": keys[buyer],
            "placedAt": placed,
            "shipped_at": [
                at + timedelta(seconds=round(days * 86_400))
                for at, days in zip(placed, days_to_ship, strict=True)
            ],
            "group": channel,
            "units": units,
            "price": pa.array([Decimal(f"{p:.2f}") for p in price], pa.decimal128(10, 2)),
            "carrier": pa.array(chance.choice(["post", "van"], orders), mask=lost),
            "returned": returned,
        },
        "events": _journeys(chance, keys),
    }
    tables = {name: pa.table(columns) for name, columns in tables.items()}
    return {
        name: rows.append_column("tenant", pa.repeat(tenant, len(rows)))
        for name, rows in tables.items()
    }


def _journeys(chance, keys):
    events = {"session_id": [], "customer_id": [], "step": [], "happened_at": [], "device": []}
    for session in range(2000):
        device, key = chance.choice(["phone", "laptop"]), chance.choice(keys)
        at = START + timedelta(seconds=int(chance.integers(363 * 86_400)))
        for step, onward in zip(
            STEPS, (0.8, 0.3 if device == "phone" else 0.7, 0.8, 0), strict=True
        ):
            at += timedelta(seconds=30)
            for values, value in zip(
                events.values(), (session, key, step, at, device), strict=True
            ):
                values.append(value)
            if chance.random() >= onward:
                break
    return events
