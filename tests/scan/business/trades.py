"""Small generated businesses."""

import numpy as np

START = np.datetime64("2024-01-01")
DAYS = 364


def take(table, rows):
    return {name: np.asarray(values)[rows] for name, values in table.items()}


def moments(rng, days):
    return START + days * np.timedelta64(1, "D") + rng.integers(8, 20, len(days)).astype("m8[h]")


def day_of(times):
    return (times.astype("M8[D]") - START).astype(int)


def car_washes(rng, members=400, visits=12_000):
    """Each member keeps a steady pace of their own."""
    pace = rng.lognormal(0, 0.5, members)
    return {
        "member_id": rng.choice(members, visits, p=pace / pace.sum()) + 1,
        "washed_at": moments(rng, rng.integers(-1, DAYS + 1, visits)).astype("M8[s]"),
        "branch": rng.choice(["Dock", "Mill", "Park", "Quay", "Ring"], visits),
        "amount": rng.uniform(8, 22, visits).round(2),
    }


def garden_centre(rng, orders=5000, buyers=300):
    """Receipts of one to eight lines, whose articles are drawn independently."""
    groups = ["seeds", "pots", "soil", "hoses", "tools", "bulbs"]
    groups += ["gloves", "lights", "fences", "feed", "stones", "shrubs"]
    articles = {
        "article_id": np.arange(1, 121),
        "aisle": np.repeat(groups, 10),
        "range": np.tile(["maker"] * 7 + ["own"] * 3, 12),
    }
    receipt = np.repeat(np.arange(orders), rng.integers(1, 9, orders))
    lines = {
        "receipt_id": receipt + 1,
        "customer_id": rng.integers(1, buyers + 1, orders)[receipt],
        "sold_at": moments(rng, rng.integers(DAYS, size=orders)).astype("M8[s]")[receipt],
        "article_id": rng.integers(1, 121, len(receipt)),
        "revenue": rng.lognormal(2, 0.5, len(receipt)).round(2),
    }
    customers = {
        "customer_id": np.arange(1, buyers + 1),
        "plot": rng.choice(["Under 50", "50-99", "100-199", "200-499", "500+"], buyers),
    }
    return {"receipt_lines": lines, "articles": articles, "customers": customers}
