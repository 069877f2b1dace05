"""A small generated warehouse for each pack, with a few planted problems."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


class Tables:
    def __init__(self, folder):
        self.folder, self.rng = folder, np.random.default_rng(5)

    def pick(self, size, *values):
        return self.rng.choice(values, size)

    def days(self, size):
        return np.datetime64("2024-01-01") + self.rng.integers(240, size=size)

    def flag(self, where, there, elsewhere):
        return self.rng.random(len(where)) < np.where(where, there, elsewhere)

    def amount(self, where, there, elsewhere):
        return (self.rng.gamma(8, 1 / 8, len(where)) * np.where(where, there, elsewhere)).round(2)

    def write(self, name, key, **columns):
        size = len(next(iter(columns.values())))
        table = pa.table({key: np.arange(1, size + 1), **columns})
        pq.write_table(table, self.folder / f"{name}.parquet")


def gaming(t):
    source = t.pick(6000, "organic", "video_network", "search", "social")
    country = t.pick(6000, "US", "DE", "BR", "JP")
    t.write(
        "players",
        "player_id",
        installed_at=t.days(6000),
        acquisition_source=source,
        country=country,
        retained_d7=t.flag(source == "video_network", 0.12, 0.3),
        is_payer=t.flag(country == "BR", 0.02, 0.09),
    )
    device = t.pick(9000, "phone", "tablet", "low_end_phone")
    t.write(
        "sessions",
        "session_id",
        started_at=t.days(9000),
        device=device,
        crashed=t.flag(device == "low_end_phone", 0.12, 0.03),
    )
    level = t.rng.integers(1, 13, 9000)
    t.write(
        "level_attempts",
        "attempt_id",
        played_at=t.days(9000),
        level=level,
        won=t.flag(level == 7, 0.25, 0.7),
    )


def social(t):
    method = t.pick(6000, "email", "phone", "apple", "google")
    platform = t.pick(6000, "ios", "android", "web")
    t.write(
        "users",
        "user_id",
        signed_up_at=t.days(6000),
        signup_method=method,
        platform=platform,
        activated=t.flag(method == "phone", 0.35, 0.6),
        retained_d30=t.flag(platform == "web", 0.12, 0.28),
    )
    kind, topic = (
        t.pick(8000, "photo", "video", "link"),
        t.pick(8000, "pets", "coins", "food", "art"),
    )
    t.write(
        "posts",
        "post_id",
        published_at=t.days(8000),
        format=kind,
        topic=topic,
        likes=t.rng.poisson(t.amount(kind == "link", 9, 24)),
        reported=t.flag(topic == "coins", 0.14, 0.02),
    )


def ecommerce(t):
    device = t.pick(12000, "desktop", "mobile", "tablet")
    t.write(
        "sessions",
        "session_id",
        started_at=t.days(12000),
        device=device,
        converted=t.flag(device == "tablet", 0.03, 0.09),
    )
    category, carrier = t.pick(8000, "shoes", "toys", "books"), t.pick(8000, "Ant", "Bee", "Cat")
    t.write(
        "orders",
        "order_id",
        ordered_at=t.days(8000),
        category=category,
        carrier=carrier,
        status=np.where(t.flag(category == "shoes", 0.25, 0.08), "returned", "kept"),
        delivery_days=t.amount(carrier == "Bee", 6, 3),
    )
    offer = t.pick(5000, "none", "voucher", "gift")
    t.write(
        "customers",
        "customer_id",
        joined_at=t.days(5000),
        welcome_offer=offer,
        repeat_buyer=t.flag(offer == "voucher", 0.18, 0.38),
    )


def general(t):
    plan = t.pick(5000, "monthly", "yearly", "team")
    t.write(
        "accounts",
        "account_id",
        opened_at=t.days(5000),
        plan=plan,
        churned=t.flag(plan == "monthly", 0.3, 0.1),
    )
    queue = t.pick(6000, "billing", "setup", "other")
    t.write(
        "tickets",
        "ticket_id",
        opened_at=t.days(6000),
        queue=queue,
        escalated=t.flag(queue == "billing", 0.22, 0.07),
    )
    region, day = t.pick(8000, "north", "south", "west"), t.days(8000)
    fell = (region == "south") & (day >= np.datetime64("2024-06-03"))
    t.write("invoices", "invoice_id", issued_at=day, region=region, revenue=t.amount(fell, 60, 100))
