"""Check a shift, a spike or a trend against the series' own variation."""

from datetime import date, timedelta

import numpy as np
from sqlglot import exp

from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.scan import charts, phrases
from decisionbox_dagster.scan.charts import Chart, Scale
from decisionbox_dagster.scan.check.measured import Checking, Measured, sides_in, sums_in
from decisionbox_dagster.scan.reading import encode, floats, ordinals, scalar
from decisionbox_dagster.scan.stats import drivers
from decisionbox_dagster.scan.stats.gaps import beyond_turnover, change_matters, interval
from decisionbox_dagster.scan.stats.series import Series, change
from decisionbox_dagster.scan.stats.sums import add_up, quotient
from decisionbox_dagster.scan.wording import label, noun, segment_phrase
from decisionbox_dagster.sql.claims import probes
from decisionbox_dagster.sql.claims.conditions import when
from decisionbox_dagster.sql.claims.periods import Periods, length, periods, within
from decisionbox_dagster.sql.claims.units import Units
from decisionbox_dagster.sql.portable import sql

# In a segment, a change that shows only beside the rest must show at least this well alone.
OWN_CHANGE = 0.01
YEAR = timedelta(days=365)
# A window this short, at the end of the data, may hold rows whose outcome is still to come.
RECENT_DAYS = 30
UNITS_PER_POINT = 40


def check_change(checking: Checking) -> Measured:
    claim, evidence, spans = checking.claim, checking.evidence, periods(checking.claim)
    own, rest = daily_series(checking, spans)
    found = change(own, spans, claim.kind)
    p = found.p
    if claim.segment and p <= OWN_CHANGE:
        p = min(p, change(own, spans, claim.kind, rest).p)
    if claim.cluster and claim.kind != "trend" and not own.volume:
        p = max(p, _beyond_turnover(checking, spans))
    inside = own.during(spans.inside)
    exposure = float(inside.sum() if own.volume else own.sums.w[inside].sum())
    excess = (evidence.value - (evidence.baseline or 0)) * exposure
    total = float(np.abs(own.sums.y).sum() + np.abs(rest.sums.y).sum())
    return Measured(
        large=change_matters(
            evidence.value, evidence.baseline or 0, claim.kind, own.binary, own.volume
        ),
        # A trend is measured on a quarter of the days, and builds up over all of them.
        stake=float(quotient(np.abs(excess), total)) * (2 if claim.kind == "trend" else 1),
        chart=series_chart(checking, spans, own, rest),
        p=None if claim.fault == "stale" else p,
        interval=interval(evidence.value, found.value_error, own.binary),
        error=found.error,
        excess=excess,
        days=length(spans.inside),
        details=_drivers(checking, spans, own) if claim.breakdown else [],
        caveats=_caveats(checking, spans, own),
    )


def _beyond_turnover(checking: Checking, spans: Periods) -> float:
    claim, units = checking.claim, checking.units()
    stage = when(units.meets(claim.segment), _stage(claim, units, spans))
    return beyond_turnover(*sides_in(checking.read(probes.by_cluster(claim, units, side=stage))))


def _stage(claim: Claim, units: Units, spans: Periods) -> exp.Expr:
    """1 in the window, 0 in its baseline."""
    assert claim.window
    time = units.column(claim.window.column)
    return sql(
        "CASE WHEN :a THEN 1 WHEN :b THEN 0 END",
        a=within(time, spans.inside),
        b=within(time, spans.baseline),
    )


def daily_series(checking: Checking, spans: Periods) -> tuple[Series, Series]:
    """The segment's and the rest's."""
    claim = checking.claim
    table = checking.read(probes.by_day(claim, checking.units()))
    sums, side, day = sums_in(table), floats(table["side"]), ordinals(table["day"])
    first, last = (end.toordinal() for end in spans.whole)
    dated = (day >= first) & (day < last)
    volume = claim.measure.is_total
    every_day = volume and claim.measure.per == "day"
    days = np.arange(first, last) if every_day else np.unique(day[dated]).astype(np.intp)

    def of(value: int) -> Series:
        rows = dated & (side == value)
        by_day = sums[rows].regroup(np.searchsorted(days, day[rows]), len(days))
        return Series(days, by_day, volume, checking.binary)

    return of(1), of(0)


def series_chart(checking: Checking, spans: Periods, own: Series, rest: Series) -> Chart:
    claim, days = checking.claim, length([spans.whole])
    # Enough units in each point, but no wider than the window that it must show.
    step = max(
        days * UNITS_PER_POINT / max(own.sums.count, 1), 1 if claim.kind == "spike" else days / 60
    )
    step = min(step, length(spans.inside))
    width = max(
        1 if step < 2 else 7 * int(np.ceil(step / 7)),
        -(-days * 2 // charts.MAX_POINTS) + (days > 100),
    )
    width = 7 * -(-width // 7) if width > 1 and length(spans.inside) >= 7 else width
    start = spans.inside[0][0].toordinal()
    stretch = (own.days - start) // width
    starts, point = np.unique(stretch, return_inverse=True)

    def points(series: Series) -> list[tuple[date, float]]:
        weights = add_up(point, 0, None if series.volume else series.sums.w)
        figures, covered = quotient(add_up(point, 0, series.sums.y), weights), add_up(point, 0)
        middles = quotient(add_up(point, 0, own.days), covered)
        # A stub of a week at either end would show the weekday, not the level.
        whole = covered >= np.median(covered) * 0.7
        shown = np.flatnonzero((weights > 0) & (whole | (starts == 0)))
        return [(date.fromordinal(round(middles[at])), float(figures[at])) for at in shown]

    series = {phrases.sentence(segment_phrase(claim)) or "All": points(own)}
    if claim.segment and not own.volume:
        series["The rest"] = points(rest)
    scale = Scale(f"{label(claim)} a day", False) if own.volume else checking.scale
    return charts.lines(dict(series), [] if claim.kind == "trend" else spans.inside, scale)


def _caveats(checking: Checking, spans: Periods, own: Series) -> list[str]:
    claim, (start, end) = checking.claim, spans.inside[0]
    if claim.fault:
        return []
    if claim.kind == "retention":
        return [
            "Those who come seldom also tend to be seen first later, which lowers later cohorts."
        ]
    caveats = []
    if own.binary and end >= spans.whole[1] and length(spans.inside) < RECENT_DAYS:
        caveats.append(
            "These are the newest rows, and some may not have reached their outcome yet."
        )
    other_years = {
        name: (start + shift, end + shift)
        for name, shift in (("earlier", -YEAR), ("later", YEAR))
        if spans.whole[0] <= start + shift and end + shift <= spans.whole[1]
    }
    if not other_years:
        caveats.append("There is no earlier year to compare with, so this may be seasonal.")
    elif claim.kind != "trend" and length(spans.inside) < YEAR.days / 2:
        name, span = next(iter(other_years.items()))
        then, baseline = own.level(own.during([span])), checking.evidence.baseline or 0
        if (then - baseline) / (checking.evidence.value - baseline or 1) > 0.5:
            caveats.append(f"The same days a year {name} were much alike, so this looks seasonal.")
    return caveats


def _drivers(checking: Checking, spans: Periods, own: Series) -> list[str]:
    claim, units = checking.claim, checking.units()
    assert claim.breakdown
    query = probes.sums_by(
        claim,
        units,
        side=probes.side(claim, units),
        stage=_stage(claim, units, spans),
        level=units.column(claim.breakdown),
    )
    table = checking.cite(query)
    codes, levels = encode(table["level"])
    names = [*(phrases.value(scalar(level)) for level in levels.to_pylist()), "missing"]
    before, after = (
        sums_in(table)[rows].regroup(codes[rows], len(names))
        for rows in ((floats(table["stage"]) == n) & (floats(table["side"]) == 1) for n in (0, 1))
    )
    column = phrases.column(claim.breakdown, claim)
    if own.volume:
        split = drivers.of_volume(
            before.y / own.during(spans.baseline).sum(), after.y / own.during(spans.inside).sum()
        )
    else:
        split = drivers.of_average(before, after)
    if split.mix >= 0.3:
        part = "All" if split.mix >= 0.95 else f"About {split.mix:.0%}"
        return [
            f"{part} of the change is a change of mix: {'more' if split.grew else 'fewer'} of the "
            f"{noun(claim)} have {column} {names[split.mover]}."
        ]
    leader = split.leader
    if split.lead < 0.2:
        return [f"It is spread over {column} values, and no change in their mix explains it."][
            : not own.volume
        ]
    part = "all" if split.parts[leader] >= 0.95 else f"{split.parts[leader]:.0%}"
    return [
        phrases.sentence(
            f"{column} {names[leader]}, {split.sizes[leader]:.0%} of the total before, "
        )
        + f"accounts for {part} of the change."
    ]
