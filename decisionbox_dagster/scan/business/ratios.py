"""What discounts, costs and margins come to in all, and where they are highest."""

import numpy as np

from decisionbox_dagster.scan import charts, phrases
from decisionbox_dagster.scan.check.measured import Checking, Measured, sums_in
from decisionbox_dagster.scan.find.leads import Leads, claim_of, evidence_of
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame
from decisionbox_dagster.scan.plan.targets import LIKELY_OUTCOME
from decisionbox_dagster.scan.reading import scalar
from decisionbox_dagster.scan.stats.gaps import Gap
from decisionbox_dagster.scan.stats.sums import Floats, add_up, quotient
from decisionbox_dagster.sql.claims import probes

CHARTED = 8
# A group is named if its ratio is this many times the overall one.
STANDS_OUT = 1.5


def note_ratios(frame: Frame, leads: Leads) -> None:
    for target in frame.subject.targets:
        y, w = frame.figures(target.measure) if target.of_stake else (np.zeros(0), np.zeros(0))
        if w.sum() <= 0 or not target.is_worth_a_search(level := float(y.sum() / w.sum())):
            continue
        scores = {}
        for column in frame.attributes:
            if column.ref not in target.blocked:
                parts, wholes = (add_up(column.codes, column.size, x)[:-2] for x in (y, w))
                scores[column.ref] = _standing_out(parts, wholes, level).max()
        breakdown = max(scores, key=lambda ref: scores[ref], default=None)
        claim = claim_of(frame, "segment", target.measure, True, breakdown=breakdown)
        evidence = evidence_of(frame, Gap(level, np.nan, int(np.count_nonzero(w))))
        leads.add(claim, evidence, interest=LIKELY_OUTCOME, stake=min(level, 0.2))


def _standing_out(y: Floats, w: Floats, level: float) -> Floats:
    """Each group's excess, counted more the further it lies above the overall ratio."""
    return np.asarray(w * np.maximum(quotient(y, w) - level, 0) ** 3)


def check_ratio(checking: Checking) -> Measured:
    claim, level, units = checking.claim, checking.evidence.value, checking.units()
    key = units.column(claim.breakdown) if claim.breakdown else probes.side(claim, units)
    table = checking.cite(probes.sums_by(claim, units, level=key))
    sums, names = sums_in(table), table["level"].to_pylist()
    ratios, scores = quotient(sums.y, sums.w), _standing_out(sums.y, sums.w, level)
    above = [
        at
        for at in np.argsort(-scores, kind="stable")[:CHARTED]
        if names[at] is not None and sums.n[at] >= MIN_GROUP and ratios[at] >= STANDS_OUT * level
    ]
    details = [f"That is {phrases.number(sums.y.sum())} of {phrases.number(sums.w.sum())}."]
    if above and claim.breakdown:
        named = " and ".join(
            f"{phrases.figure(ratios[at], claim.measure)} for {phrases.value(scalar(names[at]))}"
            for at in above[:2]
        )
        details.append(f"By {phrases.column(claim.breakdown, claim)}, it is {named}.")
    groups = [(str(scalar(names[at])), float(ratios[at]), True) for at in above]
    groups = [*sorted(groups, key=lambda group: -group[1]), ("All", level, not above)]
    return Measured(
        True, min(abs(level), 0.2), charts.bars(groups, checking.scale), details=details
    )
