"""Where most of a total sits: with a few entities, with one value, or with one account."""

import numpy as np
from scipy import special

from decisionbox_dagster.model.claim import Measure
from decisionbox_dagster.scan import words
from decisionbox_dagster.scan.find.leads import Leads, claim_of, evidence_of
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, Segmenter
from decisionbox_dagster.scan.plan.layout import MANY_VALUES, Field
from decisionbox_dagster.scan.plan.targets import ANY_AMOUNT, ANY_CATEGORY, BUSINESS_FIGURE
from decisionbox_dagster.scan.stats.gaps import Gap
from decisionbox_dagster.scan.stats.sums import Floats, add_up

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
        if key is layout.entity or (key is not layout.grain and layout.stake):
            _among_largest(frame, leads, measure, y, key)
    outcomes = {
        ref
        for target in frame.subject.targets
        if target.by_segment and target.interest > ANY_CATEGORY
        for ref in target.measure.columns
    }
    columns = [c for c in frame.segmenters if not c.ordered and c.ref not in outcomes]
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
        if key is not layout.entity:
            evidence.n = top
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
        if lopsided and not words.hints(column.values[level], words.NOTHING):
            # The middle of a scale, such as "2 - High", is expected to be the commonest.
            ranked = str(column.values[level])[:1].isdigit()
            found.append(
                (
                    share - even - 0.3 * ranked - 0.004 * len(column.column.name),
                    share,
                    column,
                    level,
                )
            )
    taken: list[Segmenter] = []
    for _, share, column, level in sorted(found, key=lambda option: -option[0]):
        rows = column.picks([level])
        if len(taken) == MAX_LOPSIDED or any(_same_rows(rows, other) for other in taken):
            continue
        taken.append(Segmenter(column.column, rows.astype(np.intp), []))
        even = 1 / column.column.profile.distinct
        claim = claim_of(frame, "concentration", measure, True, segment=[column.condition([level])])
        evidence = evidence_of(frame, Gap(share, even, int(rows.sum())))
        leads.add(claim, evidence, interest=1.4, stake=(share - even) / 3)


def _same_rows(rows: np.ndarray, other: Segmenter) -> bool:
    return bool(np.corrcoef(rows, other.codes)[0, 1] > 0.7)


def _one_account(
    frame: Frame, leads: Leads, measure: Measure, y: Floats, columns: list[Segmenter], entity: Field
) -> None:
    """A segment that looks like a market and is one customer."""
    codes, size = frame.key(entity)
    of_entity = frame.subject.layout.fixed_by(entity)
    found = []
    for column in (column for column in columns if column.ref in of_entity and frame.share == 1):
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
