"""The sums from which a claim's test and chart are worked out."""

from sqlglot import exp

from decisionbox_dagster.model.claim import Claim, Measure
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims.conditions import one_or_zero, when
from decisionbox_dagster.sql.claims.evidence import is_top, ranked, step_outcomes
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.portable import sql

# Clusters that share a bucket are still independent of the other buckets, so the test stays
# valid while the result stays small.
CLUSTER_BUCKETS = 1999


def sums_by(claim: Claim, units: Units, **keys: exp.Expr) -> exp.Select:
    """Per value of the keys: `n` units, the sums of figure `y` and divisor `w`, and products."""
    y, w = units.measure(claim.measure)
    # Keys get names first, since not every engine groups by an expression with literals.
    keyed = units.select(**keys, y=y, **({} if w is None else {"w": w}))
    columns = {key: portable.column(key) for key in keys}
    y = portable.column("y")
    sums = {"n": sql("COUNT(:y)", y=y), "y": sql("SUM(:y)", y=y), "yy": sql("SUM(:y * :y)", y=y)}
    if w is not None:
        w = portable.column("w")
        sums |= {"w": sql("SUM(:w)", w=w), "ww": sql("SUM(:w * :w)", w=w)}
        sums["yw"] = sql("SUM(:y * :w)", y=y, w=w)
    named = {f"sum_{name}": total for name, total in sums.items()}
    grouped = portable.select(portable.subquery(keyed, "keyed"), **columns, **named)
    return grouped.group_by(*columns.values(), copy=False)


def side(claim: Claim, units: Units) -> exp.Expr:
    """1 in the segment, 0 outside it, null where that is unknown."""
    return one_or_zero(units.meets(claim.segment))


def by_cluster(claim: Claim, units: Units, **keys: exp.Expr) -> exp.Select:
    """The sides are the segment and the rest, unless `keys` has its own `side`."""
    keys = {"side": side(claim, units)} | keys
    if not claim.cluster:
        return sums_by(claim, units, **keys)
    key = units.column(claim.cluster)
    bucket = portable.bucket(key, CLUSTER_BUCKETS, units.dialect)
    known = when(sql("NOT :x IS NULL", x=key), bucket)
    return sums_by(claim, units, cluster=known, **keys)


def by_day(claim: Claim, units: Units) -> exp.Select:
    assert claim.window
    day = portable.day(units.column(claim.window.column))
    return sums_by(claim, units, side=side(claim, units), day=day)


def by_hundredth(claim: Claim, units: Units, order: str | None) -> exp.Select:
    """For each hundredth of the units, largest first: its `total`, `size` and `orders`."""
    counted = Measure(agg="mean", columns=[order] if order else [], gather="count")
    source = ranked(claim, units, orders=units.measure(counted)[0])
    amount, place, count, orders, part = map(
        portable.column, ("amount", "place", "units", "orders", "part")
    )
    hundredth = sql("FLOOR(:p * 100 / :c)", p=portable.number(place - 1), c=count)
    placed = portable.select(source, part=hundredth, amount=amount, orders=orders)
    totals = portable.select(
        portable.subquery(placed, "placed"),
        part=part,
        total=sql("SUM(:x)", x=amount),
        size=sql("COUNT(*)"),
        orders=sql("SUM(:x)", x=orders),
    )
    return totals.group_by(part, copy=False)


def largest(claim: Claim, units: Units) -> exp.Select:
    """The entities of a concentration, by name."""
    assert claim.grain
    source = ranked(claim, units, entity=units.column(claim.grain))
    entity, amount = portable.column("entity"), portable.column("amount")
    listed = portable.select(source, entity=entity, amount=amount).where(is_top(claim), copy=False)
    return listed.order_by(amount.desc(), entity, copy=False)


def by_arm(units: Units, arm: str, unit: str | None) -> exp.Select:
    """How many `units` each arm has: values of `unit`, or else rows."""
    level, key = portable.column("level"), portable.column("unit")
    keyed = units.select(level=units.column(arm), unit=units.column(unit or arm))
    count = sql("COUNT(DISTINCT :x)" if unit else "COUNT(:x)", x=key)
    counted = portable.select(portable.subquery(keyed, "keyed"), level=level, units=count)
    return counted.group_by(level, copy=False)


def by_step(claim: Claim, units: Units) -> exp.Select:
    """One row, with how many tried each step of a funnel and how many passed it."""
    counts = {}
    for position, outcome in enumerate(step_outcomes(claim, units)):
        counts[f"tried_{position}"] = sql("COUNT(:y)", y=outcome)
        counts[f"passed_{position}"] = sql("SUM(:y)", y=outcome)
    return units.select(**counts)
