"""The last period against the one before: who, how often, how much, and like for like."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from decisionbox_dagster.model.analysis import Review
from decisionbox_dagster.model.claim import Measure, Window
from decisionbox_dagster.scan import phrases, words
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.check.time import daily_series, series_chart
from decisionbox_dagster.scan.find.leads import Leads, claim_of, evidence_of
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame
from decisionbox_dagster.scan.phrases import growth, number
from decisionbox_dagster.scan.plan.layout import Field
from decisionbox_dagster.scan.plan.targets import BUSINESS_FIGURE
from decisionbox_dagster.scan.reading import floats, ordinals, scalar
from decisionbox_dagster.scan.stats.gaps import Gap
from decisionbox_dagster.scan.stats.series import change
from decisionbox_dagster.scan.stats.sums import Floats, Mask, add_up, quotient
from decisionbox_dagster.scan.wording import label, noun
from decisionbox_dagster.sql.claims import review
from decisionbox_dagster.sql.claims.periods import periods

MIN_WEEKS = 4
MAX_WEEKS = 52
# A review is a finding if the total moved this far and this surely, or outlets came and went.
NOTABLE_CHANGE = 0.02
BEYOND_CHANCE = 0.001
NOTABLE_TURNOVER = 0.005
PLAIN_CHANGE, PLAIN_ROWS = 0.25, 1000
# An outlet opened or closed if it has this long a gap at one end, which its rhythm rules out.
MIN_GAP_DAYS = 14
NAMED = 3


def propose_review(frame: Frame, leads: Leads) -> None:
    layout = frame.subject.layout
    weeks = min((layout.days - 1) // 14, MAX_WEEKS)
    if weeks < MIN_WEEKS or not (layout.clock and layout.until):
        return
    end = date.fromisoformat(layout.until[:10])
    start, since = (end - timedelta(weeks=weeks * back) for back in (1, 2))
    events = f"number of {frame.subject.scope.noun}"
    measure = layout.stake or Measure(agg="count", label=events, unit="count")
    y, day = frame.figures(measure)[0], ordinals(frame.values(layout.clock.ref))
    later = (day >= start.toordinal()) & (day < end.toordinal())
    earlier = (day >= since.toordinal()) & (day < start.toordinal())
    gap = Gap(float(y[later].sum()), float(y[earlier].sum()), int(later.sum()))
    if min(later.sum(), earlier.sum()) < MIN_GROUP or min(gap.value, gap.baseline) <= 0:
        return
    outlet = layout.outlet
    plan = Review(
        entity=layout.entity.ref if layout.entity and layout.of_people else None,
        order=layout.grain.ref if layout.grain else None,
        outlet=outlet.ref if outlet else None,
    )
    claim = claim_of(
        frame,
        "change",
        measure,
        gap.up,
        window=Window(column=layout.clock.ref, start=str(start)),
        since=str(since),
        until=str(end),
        breakdown=_most_moved(frame, y, earlier, later, outlet),
        analysis=plan,
    )
    leads.add(
        claim,
        evidence_of(frame, gap, totals=True),
        interest=BUSINESS_FIGURE,
        stake=(gap.value - gap.baseline) / gap.baseline,
        good="up" if layout.stake else None,
    )


def _most_moved(
    frame: Frame, y: Floats, earlier: Mask, later: Mask, outlet: Field | None
) -> str | None:
    """The column whose values moved most unevenly, for their number."""
    scores = {}
    for column in frame.attributes:
        is_match = frame.subject.layout.reach.is_match(column.ref)
        if column.column is not outlet and not is_match and column.known.mean() >= 0.9:
            a, b = (add_up(column.codes, column.size, y * rows) for rows in (earlier, later))
            surprise = b - a * b.sum() / a.sum()
            scores[column.ref] = quotient(surprise**2, a + b).sum() / column.levels
    return max(scores, key=lambda ref: scores[ref], default=None)


@dataclass(frozen=True)
class _Parts:
    """A column's values, each with its amount in both periods and its days."""

    names: list[str]
    earlier: Floats
    later: Floats
    first: Floats
    last: Floats
    days: Floats

    @classmethod
    def read(cls, checking: Checking, ref: str) -> "_Parts":
        table = checking.cite(review.by_value(*checking.subject, ref)).sort_by("part")
        return cls(
            [phrases.value(scalar(name)) for name in table["part"].to_pylist()],
            floats(table["earlier"]),
            floats(table["later"]),
            ordinals(table["first_day"]),
            ordinals(table["last_day"]),
            floats(table["active_days"]),
        )


def check_review(checking: Checking) -> Measured:
    claim, evidence, plan = checking.claim, checking.evidence, checking.claim.analysis
    assert isinstance(plan, Review)
    spans, before = periods(claim), evidence.baseline or 0.0
    own, rest = daily_series(checking, spans)
    moved = abs(evidence.value - before) / max(abs(before), 1e-12)
    p = change(own, spans, "change").p
    measured = Measured(True, moved, series_chart(checking, spans, own, rest))
    # A change that builds up over the period looks like slow variation to the test.
    plain = moved >= PLAIN_CHANGE and evidence.n >= PLAIN_ROWS
    if p > 0.05 and not plain:
        measured.details.append("That is within its usual ups and downs.")
    if plan.entity:
        measured.details += _factors(checking, plan.entity, plan.order)
    turnover = _like_for_like(checking, plan.outlet) if plan.outlet else []
    measured.details += turnover
    measured.background = not (
        turnover or plain or (p <= BEYOND_CHANCE and moved >= NOTABLE_CHANGE)
    )
    if claim.breakdown and not measured.background:
        measured.details += _movers(checking, claim.breakdown)
    if (spans.inside[0][0] - spans.whole[0]).days < MAX_WEEKS * 7:
        measured.caveats.append("The two periods lie in different seasons.")
    return measured


def _factors(checking: Checking, entity: str, order: str | None) -> list[str]:
    claim = checking.claim
    table = checking.cite(review.factors(*checking.subject, entity, order)).sort_by("late")
    amount, entities, orders = (floats(table[name]) for name in ("amount", "entities", "orders"))
    if len(amount) < 2 or amount.min() <= 0:
        return []
    who, what = (
        words.things_of(ref.rpartition(".")[2]) if ref else noun(claim) for ref in (entity, order)
    )
    factors = [(entities, who), (orders / entities, f"{what} each")]
    if claim.measure.columns:
        factors.append((amount / orders, f"per {words.one_of(what)}"))
    product = " × ".join(f"{number(x[1])} {name} ({growth(x[1], x[0])})" for x, name in factors)
    if amount[1] < 0.99 * checking.evidence.value:
        return [f"The {number(amount[1])} with a known {words.one_of(who)} is {product}."]
    return [f"It is made of {product}."] if claim.measure.columns or not order else []


def _like_for_like(checking: Checking, outlet: str) -> list[str]:
    parts, (first, end) = _Parts.read(checking, outlet), periods(checking.claim).whole

    def ruled_out(gap: Floats, span: Floats) -> Mask:
        chance = (1 - gap / np.maximum(span, 1)) ** (parts.days - 1)
        return np.asarray((gap >= MIN_GAP_DAYS) & (chance < BEYOND_CHANCE / max(len(gap), 1)))

    last_day = end.toordinal() - 1
    opened = ruled_out(parts.first - first.toordinal(), parts.last - first.toordinal())
    closed = ruled_out(last_day - parts.last, last_day - parts.first)
    steady, moved = ~(opened | closed), parts.later - parts.earlier
    if np.abs(moved[~steady]).sum() < NOTABLE_TURNOVER * parts.earlier.sum():
        return []
    column = phrases.column(outlet, checking.claim).removesuffix(" id")
    sentences = []
    if parts.earlier[steady].sum() > 0:
        alike = growth(parts.later[steady].sum(), parts.earlier[steady].sum())
        sentences.append(f"Like for like, without openings and closures, it is {alike}.")
    for kind, rows, verb, days in (
        ("opening", opened, "starts", parts.first),
        ("closure", closed, "stops", parts.last),
    ):
        largest = [i for i in np.argsort(-np.abs(moved), kind="stable") if rows[i]][:NAMED]
        named = ", ".join(
            f"{column} {parts.names[i]} {verb} on {phrases.day(date.fromordinal(int(days[i])))}"
            for i in largest
        )
        if largest:
            counted = phrases.count(int(rows.sum()), f"{kind}s")
            sentences.append(f"{counted} ({phrases.signed(moved[rows].sum())}): {named}.")
    return sentences


def _movers(checking: Checking, ref: str) -> list[str]:
    parts = _Parts.read(checking, ref)
    moved = parts.later - parts.earlier
    if len(moved) < 2:
        return []
    ends = [(int(moved.argmax()), "added", 1), (int(moved.argmin()), "lost", -1)]
    said = " and ".join(
        f"{parts.names[at]} {verb} most ({phrases.signed(moved[at])})"
        for at, verb, sign in ends
        if moved[at] * sign > 0
    )
    claim = checking.claim
    return [f"Of the {label(claim)} by {phrases.column(ref, claim)}, {said}."] if said else []
