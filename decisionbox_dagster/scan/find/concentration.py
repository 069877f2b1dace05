"""Where most of a total sits: with a few entities, with one value, or with one account."""

import numpy as np
from scipy import special

from decisionbox_dagster.model.claim import Measure
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.find.leads import Leads, claim_of, evidence_of
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, Segmenter
from decisionbox_dagster.scan.plan.layout import MANY_VALUES, Field
from decisionbox_dagster.scan.plan.targets import ANY_AMOUNT, BUSINESS_FIGURE
from decisionbox_dagster.scan.stats.gaps import Gap
from decisionbox_dagster.scan.stats.sums import Floats, Mask, add_up

TOP = 0.2
TOP_SHARE = 0.5
LOPSIDED_SHARE = 0.3
LOPSIDED_FACTOR = 2.0
MAX_LOPSIDED = 2
ONE_ACCOUNT = 0.8
ACCOUNT_STAKE = 0.01


def search_concentration(frame: Frame, leads: Leads) -> None:
    layout, noun = frame.subject.layout, frame.subject.scope.noun
    measure = layout.stake or Measure(agg="count", label=noun, unit="count")
    y = frame.figures(measure)[0]
    if y.sum() <= 0:
        return
    for key in frame.subject.keys:
        is_item = key is not layout.grain and key.profile.role == "reference"
        if key is layout.entity or (is_item and layout.stake):
            _among_largest(frame, leads, measure, y, key)
    # Which attribute of a lookup is the commonest says little, unless money rests on it.
    columns = [c for c in frame.attributes if layout.stake or not c.column.via]
    _lopsided(frame, leads, measure, y, [column for column in columns if column.levels > 2])
    if layout.entity and layout.stake:
        _one_account(frame, leads, measure, y, columns, layout.entity)


def _per(measure: Measure, key: Field) -> Measure:
    return measure.model_copy(
        update={
            "columns": [key.ref, *measure.columns],
            "gather": "count" if measure.agg == "count" else None,
        }
    )


def _among_largest(frame: Frame, leads: Leads, measure: Measure, y: Floats, key: Field) -> None:
    layout, (codes, size) = frame.subject.layout, frame.key(key)
    rows, totals = add_up(codes, size)[1:], np.sort(add_up(codes, size, y)[1:])[::-1]
    # A sample of whole entities holds only a part of each product, and so overstates the top.
    if (
        len(totals) < MANY_VALUES
        or totals.sum() <= 0
        or (key is not layout.entity and rows.mean() < 5)
    ):
        return
    # Chance alone gives some entities more rows than others.
    uneven = special.chdtrc(len(rows) - 1, np.square(rows - rows.mean()).sum() / rows.mean())
    top = int(len(totals) * TOP)
    share = float(totals[:top].sum() / totals.sum())
    if uneven < 1e-6 and TOP_SHARE <= share <= 1:
        claim = claim_of(
            frame,
            "concentration",
            _per(measure, key),
            True,
            grain=key.ref,
            top=TOP,
            noun=layout.things(key),
        )
        evidence = evidence_of(frame, Gap(share, top / len(totals), top))
        interest = BUSINESS_FIGURE if key is layout.entity and layout.stake else ANY_AMOUNT * 0.7
        leads.add(claim, evidence, interest=interest, stake=(share - TOP) / 3)


def _lopsided(
    frame: Frame, leads: Leads, measure: Measure, y: Floats, columns: list[Segmenter]
) -> None:
    found = []
    for column in columns:
        totals, rows = (add_up(column.codes, column.size, x)[: column.levels] for x in (y, None))
        level = int(totals.argmax())
        share, even = float(totals[level] / y.sum()), 1 / column.column.profile.distinct
        by_chance = special.bdtrc(int(rows[level]) - 1, int(rows.sum()), even)
        lopsided = max(LOPSIDED_SHARE, LOPSIDED_FACTOR * even) <= share < 0.99 and by_chance < 1e-9
        # That most rows have no coupon, or no error, is no news.
        # Nor is it that the middle of a scale, such as "2 - High", is the commonest.
        value = column.values[level]
        is_scale = all(isinstance(v, str) and v[:1].isdigit() for v in column.values)
        if lopsided and not (words.hints(value, words.NOTHING) or is_scale):
            found.append((share - even - 0.004 * len(column.column.name), share, column, level))
    taken: list[Mask] = []
    for _, share, column, level in sorted(found, key=lambda option: -option[0]):
        picked = column.picks([level])
        if len(taken) == MAX_LOPSIDED or any(np.corrcoef(picked, x)[0, 1] > 0.7 for x in taken):
            continue
        taken.append(picked)
        even = 1 / column.column.profile.distinct
        claim = claim_of(frame, "concentration", measure, True, segment=[column.condition([level])])
        evidence = evidence_of(frame, Gap(share, even, int(picked.sum())))
        leads.add(claim, evidence, interest=1.4, stake=(share - even) / 3)


def _one_account(
    frame: Frame, leads: Leads, measure: Measure, y: Floats, columns: list[Segmenter], entity: Field
) -> None:
    """A segment that looks like a market and is one customer."""
    codes, size = frame.key(entity)
    of_entity = frame.subject.layout.fixed_by(entity)
    found = []
    for column in (column for column in columns if column.ref in of_entity and frame.share >= 0.5):
        totals = add_up(column.codes, column.size, y)[: column.levels]
        for level in np.flatnonzero(totals >= ACCOUNT_STAKE * y.sum()):
            rows = (column.codes == level) & (codes > 0)
            accounts = add_up(codes[rows], size, y[rows])
            count = np.count_nonzero(add_up(codes[rows], size))
            if (
                count >= 3
                and rows.sum() >= MIN_GROUP
                and accounts.max() >= ONE_ACCOUNT * accounts.sum() > 0
            ):
                gap = Gap(float(accounts.max() / accounts.sum()), 1 / count, 1)
                found.append((float(accounts.max() / y.sum()), column.condition([int(level)]), gap))
    for stake, condition, gap in sorted(found, key=lambda option: -option[0])[:1]:
        claim = claim_of(
            frame,
            "concentration",
            _per(measure, entity),
            True,
            segment=[condition],
            grain=entity.ref,
            top=1,
            noun=frame.subject.layout.things(entity),
        )
        leads.add(claim, evidence_of(frame, gap), interest=BUSINESS_FIGURE, stake=stake)
