"""A column that looks like an experiment's arm: its split, and each arm's lift over the control."""

import math

import numpy as np
from scipy import special

from decisionbox_dagster.model.analysis import Experiment
from decisionbox_dagster.model.claim import Condition
from decisionbox_dagster.scan import phrases, words
from decisionbox_dagster.scan.check.groups import compare_sides, two_bars
from decisionbox_dagster.scan.check.measured import Checking, Measured
from decisionbox_dagster.scan.find.leads import Leads, claim_of, evidence_of
from decisionbox_dagster.scan.find.measures import fit_of
from decisionbox_dagster.scan.find.segments import compare
from decisionbox_dagster.scan.frame import MIN_GROUP, Frame, Segmenter
from decisionbox_dagster.scan.plan.targets import ANY_FLAG, NAMED_OUTCOME
from decisionbox_dagster.scan.reading import floats, scalar
from decisionbox_dagster.scan.stats.gaps import interval
from decisionbox_dagster.sql.claims import probes

MAX_ARMS = 5
MAX_OUTCOMES = 3
UNEVEN_SPLIT = 0.001


def search_experiments(frame: Frame, leads: Leads) -> None:
    for column in frame.segmenters:
        if (control := _control(column)) is not None:
            _compare_arms(frame, column, control, leads)


def _control(column: Segmenter) -> int | None:
    """A value is called control, or the column is named as a test and has an obvious first arm."""
    if column.ordered or not 2 <= column.levels <= MAX_ARMS:
        return None
    spelt = [" ".join(words.words(value)) for value in column.values]
    named = words.hints(column.column.name, words.EXPERIMENT)
    fits = words.CONTROL | (words.FIRST_ARM if named and column.levels == 2 else set())
    return next((level for level, value in enumerate(spelt) if value in fits), None)


def _compare_arms(frame: Frame, column: Segmenter, control: int, leads: Leads) -> None:
    targets = [
        target
        for target in frame.subject.targets
        if target.by_segment and target.interest >= ANY_FLAG and column.ref not in target.blocked
    ][:MAX_OUTCOMES]
    arms = [level for level in range(column.levels) if level != control]
    cluster = frame.subject.cluster_for(column.column)
    for target in targets:
        fit = fit_of(frame, target)
        for arm in arms if fit else []:
            assert fit
            gap = compare(frame, fit, column.picks([arm]), column.picks([control]), cluster)
            if gap.n < MIN_GROUP or not math.isfinite(gap.error):
                continue
            both = [column.values[control], column.values[arm]]
            claim = claim_of(
                frame,
                "segment",
                target.measure,
                gap.up,
                segment=[column.condition([arm])],
                where=[*target.where, Condition(column=column.ref, op="in", value=both)],
                cluster=cluster.ref if cluster else None,
                analysis=Experiment(control=both[0]),
            )
            interest = max(target.interest, NAMED_OUTCOME)
            lead = leads.add(
                claim, evidence_of(frame, gap), interest=interest, stake=0.2, good=target.good
            )
            # It was planned, so it pays for its own comparisons and not for the scan's.
            lead.charge = len(arms) * len(targets)


def check_experiment(checking: Checking) -> Measured:
    evidence = checking.evidence
    found, _, _ = compare_sides(checking)
    measured = Measured(
        large=True,
        stake=0.2,
        chart=two_bars(checking, found.baseline, "Control"),
        p=found.p,
        interval=interval(found.value, found.value_error, checking.binary),
        error=found.error,
    )
    if found.value > 0 and found.baseline > 0 and math.isfinite(found.error):
        own = min(found.value_error, found.error)
        spread = math.hypot(own / found.value, math.sqrt(found.error**2 - own**2) / found.baseline)
        low, high = (
            phrases.growth(evidence.value * math.exp(sign * 1.96 * spread), found.baseline)
            for sign in (-1, 1)
        )
        lift = phrases.growth(evidence.value, found.baseline)
        measured.details.append(f"The lift is {lift}, with a 95% interval of {low} to {high}.")
    measured.details.append(_split(checking))
    return measured


def _split(checking: Checking) -> str:
    claim = checking.claim
    arm = claim.segment[0].column
    layout = checking.layout
    cluster = layout.fields.get(claim.cluster or "")
    assigned = cluster.ref if cluster and arm in layout.fixed_by(cluster) else None
    table = checking.cite(probes.by_arm(checking.units(), arm, assigned)).sort_by("level")
    counts, names = floats(table["units"]), table["level"].to_pylist()
    split = " to ".join(
        f"{count:,.0f} in {phrases.value(scalar(name))}"
        for count, name in zip(counts, names, strict=True)
    )
    uneven = np.square(counts - counts.mean()).sum() / counts.mean()
    if special.chdtrc(len(counts) - 1, uneven) >= UNEVEN_SPLIT:
        return f"The split, {split}, is even within chance."
    return (
        f"The split, {split}, is not even. If it was meant to be, the assignment is faulty "
        "and the lift cannot be trusted."
    )
