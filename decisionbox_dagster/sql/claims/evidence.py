"""The statement that users see: one row of `value`, `baseline` and `n`."""

from collections.abc import Callable
from itertools import pairwise

from sqlglot import exp

from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.sql import portable
from decisionbox_dagster.sql.claims import exposure, panel, review, watchlists
from decisionbox_dagster.sql.claims.conditions import when, when_or_zero
from decisionbox_dagster.sql.claims.periods import Span, length, periods, within
from decisionbox_dagster.sql.claims.reach import ClaimError
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.portable import divide, number, sql

_OWN_QUERIES: dict[str, Callable[[Claim, Schema, str], exp.Select]] = {
    "exposure": exposure.weekly,
    "panel": panel.per_period,
    "review": review.totals,
    "watchlist": watchlists.shares,
}


def evidence_query(claim: Claim, schema: Schema, dialect: str) -> exp.Select:
    if claim.analysis and claim.analysis.type in _OWN_QUERIES:
        return _OWN_QUERIES[claim.analysis.type](claim, schema, dialect)
    units = Units(claim, schema, dialect)
    if claim.over_time:
        return _volume(claim, units) if claim.measure.is_total else _over_time(claim, units)
    if claim.top:
        return _largest(claim, units)
    if claim.measure.is_total:
        return _share_of_total(claim, units)
    if claim.segment:
        inside = units.meets(claim.segment)
        return _averages(claim, units, inside, exp.not_(inside))
    if claim.kind == "funnel":
        return _funnel(claim, units)
    return _averages(claim, units, None, None)


def _average(y: exp.Expr, w: exp.Expr | None, among: exp.Expr | None) -> exp.Expr:
    if among is not None:
        y, w = when(among, y), w and when(among, w)
    if w is None:
        return sql("AVG(:y)", y=y)
    return sql("SUM(:y) / NULLIF(SUM(:w), 0)", y=y, w=w)


def _averages(
    claim: Claim, units: Units, inside: exp.Expr | None, outside: exp.Expr | None
) -> exp.Select:
    y, w = units.measure(claim.measure)
    return units.select(
        value=_average(y, w, inside),
        baseline=number(exp.null()) if outside is None else _average(y, w, outside),
        n=sql("COUNT(:y)", y=y if inside is None else when(inside, y)),
    )


def _sides(claim: Claim, units: Units) -> tuple[exp.Expr, exp.Expr, exp.Expr]:
    """The time, and the segment's units inside the window and in the baseline."""
    assert claim.window
    time, spans = units.column(claim.window.column), periods(claim)
    segment = [units.meets(claim.segment)] if claim.segment else []
    return (
        time,
        portable.every([*segment, within(time, spans.inside)]),
        portable.every([*segment, within(time, spans.baseline)]),
    )


def _over_time(claim: Claim, units: Units) -> exp.Select:
    _, inside, baseline = _sides(claim, units)
    return _averages(claim, units, inside, baseline)


def _volume(claim: Claim, units: Units) -> exp.Select:
    time, inside, baseline = _sides(claim, units)
    y, spans = units.measure(claim.measure)[0], periods(claim)

    def daily(among: exp.Expr, days: list[Span]) -> exp.Expr:
        active = sql("COUNT(DISTINCT :d)", d=when(within(time, days), portable.day(time)))
        total = sql("SUM(:y)", y=when_or_zero(among, y))
        if claim.measure.per == "active day":
            return divide(total, active)
        return sql(":t / :n", t=number(total), n=length(days))

    return units.select(
        value=daily(inside, spans.inside),
        baseline=daily(baseline, spans.baseline),
        n=sql("COUNT(:y)", y=when(inside, y)),
    )


def _share_of_total(claim: Claim, units: Units) -> exp.Select:
    """Against an even share, or for a class of rows against its share of the rows."""
    if not claim.segment:
        raise ClaimError("A total needs a segment, a window or `top` to be compared with anything.")
    inside, y = units.meets(claim.segment), units.measure(claim.measure)[0]
    n = sql("COUNT(:y)", y=when(inside, y))
    if claim.fault == "class" or len(claim.segment) > 1:
        baseline = divide(n, sql("COUNT(:y)", y=y))
    else:
        level = units.column(claim.segment[0].column)
        picked = sql("COUNT(DISTINCT :x)", x=when(inside, level))
        baseline = divide(picked, sql("COUNT(DISTINCT :x)", x=level))
    share = divide(sql("SUM(:y)", y=when_or_zero(inside, y)), sql("SUM(:y)", y=y))
    return units.select(value=share, baseline=baseline, n=n)


def ranked(claim: Claim, units: Units, **more: exp.Expr) -> exp.Subquery:
    """Each unit's `amount` and `place`, largest first, and how many `units` there are."""
    if not claim.grain:
        raise ClaimError("A concentration among the largest needs a grain.")
    y = units.measure(claim.measure)[0]
    among = [sql("NOT :y IS NULL", y=y), *([units.meets(claim.segment)] if claim.segment else [])]
    query = units.select(
        amount=y,
        place=sql("ROW_NUMBER() OVER (ORDER BY :y DESC)", y=y),
        units=sql("COUNT(*) OVER ()"),
        **more,
    )
    return portable.subquery(query.where(portable.every(among), copy=False), "ranked")


def is_top(claim: Claim) -> exp.Expr:
    """Of a row of `ranked`."""
    assert claim.top
    place, count = map(portable.column, ("place", "units"))
    return sql(
        ":p <= :n * :top" if claim.top < 1 else ":p <= :top", p=place, n=count, top=claim.top
    )


def _largest(claim: Claim, units: Units) -> exp.Select:
    amount, top = portable.column("amount"), is_top(claim)
    n = sql("COUNT(:x)", x=when(top, amount))
    share = divide(sql("SUM(:x)", x=when(top, amount)), sql("SUM(:x)", x=amount))
    return portable.select(
        ranked(claim, units), value=share, baseline=divide(n, sql("COUNT(*)")), n=n
    )


def step_outcomes(claim: Claim, units: Units) -> list[exp.Expr]:
    """For each step after the first, 1 or 0 for the units that got to the one before it."""
    return [
        units.measure(claim.measure.model_copy(update={"value": step}))[0]
        for _, step in pairwise(claim.measure.steps)
    ]


def _funnel(claim: Claim, units: Units) -> exp.Select:
    """One step's rate against that of the other steps together."""
    y = units.measure(claim.measure)[0]
    others = [outcome for outcome in step_outcomes(claim, units) if outcome != y]
    if not others:
        return _averages(claim, units, None, None)
    passed = portable.total([sql("SUM(:y)", y=other) for other in others])
    tried = portable.total([sql("COUNT(:y)", y=other) for other in others])
    return units.select(
        value=sql("AVG(:y)", y=y), baseline=divide(passed, tried), n=sql("COUNT(:y)", y=y)
    )
