"""Leads that say what another already says."""

from decisionbox_dagster.model.analysis import Experiment, Review
from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.model.scan import Lead
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan.plan.targets import ANY_AMOUNT, ANY_CATEGORY, NAMED_BY_PROJECT
from decisionbox_dagster.scan.ranking import score
from decisionbox_dagster.sql.claims.periods import periods
from decisionbox_dagster.sql.claims.reach import Reach


def without_repeats(leads: list[Lead], schema: Schema) -> list[Lead]:
    """Of two views of one association, an outcome's rate is kept before an average."""

    def preference(lead: Lead) -> tuple[bool, bool, bool, float]:
        measure = lead.claim.measure
        is_outcome = (
            measure.agg == "rate" and not measure.gather and lead.interest >= ANY_AMOUNT * 0.7
        )
        is_named = lead.interest >= NAMED_BY_PROJECT * 0.7
        return bool(lead.claim.analysis), is_named, is_outcome, score(lead.interest, lead.stake)

    kept: list[tuple[Lead, set[str]]] = []
    for lead in sorted(leads, key=preference, reverse=True):
        tied = _tied(lead.claim, schema)
        if not any(
            _repeats(lead.claim, tied, other.claim, its)
            or _is_opening(lead, other.claim)
            or _describes_again(lead, other)
            for other, its in kept
        ):
            kept.append((lead, tied))
    return [lead for lead, _ in kept]


def _tied(claim: Claim, schema: Schema) -> set[str]:
    """The measured columns, and those that are bound to them."""
    reach = Reach(claim, schema)
    tied = set(claim.measure.columns)
    for ref in claim.measure.columns:
        if profile := reach.profile(ref):
            tied |= {f"{reach.split(ref)[0]}.{name}" for name in profile.tied}
    return tied


def _repeats(claim: Claim, tied: set[str], kept: Claim, kept_tied: set[str]) -> bool:
    if claim.fault == kept.fault == "orphan":
        # One lookup that is partly filled, seen from each table that refers to it.
        return claim.measure.columns == kept.measure.columns
    if (claim.events or claim.table) != (kept.events or kept.table):
        return False
    if claim.analysis or kept.analysis:
        return _repeats_analysis(claim, kept)
    if {claim.kind, kept.kind} & {"concentration"} or (claim.fault or kept.fault) not in (
        None,
        "missing",
    ):
        return False
    segment, kept_segment = ({c.column for c in each.segment} for each in (claim, kept))
    if segment & kept_tied and kept_segment & tied:
        return not claim.over_time
    if claim.measure == kept.measure or claim.over_time != kept.over_time:
        return False
    if claim.over_time and not _overlap(claim, kept):
        return False
    if claim.fault or kept.fault:
        # Columns that go missing together.
        return claim.over_time and claim.fault == kept.fault and claim.window == kept.window
    if claim.measure.gather == "reached" or (claim.over_time and claim.segment != kept.segment):
        return False
    per_unit = (
        claim.grain is not None
        and claim.grain == kept.grain
        and _rolls_up(claim)
        and _rolls_up(kept)
    )
    same_figure = claim.measure.agg == kept.measure.agg and bool(
        set(claim.measure.columns[-1:]) & kept_tied
    )
    if claim.measure.agg == "ratio":
        same_figure = (
            same_figure and claim.measure.columns == kept.measure.columns and not claim.measure.only
        )
    return (
        segment == kept_segment and bool(segment or claim.over_time) and (per_unit or same_figure)
    )


def _describes_again(lead: Lead, kept: Lead) -> bool:
    """What else a group's rows tend to be is worth one line at most."""
    is_plain = all(x.claim.kind == "segment" and x.interest <= ANY_CATEGORY for x in (lead, kept))
    return is_plain and lead.claim.segment == kept.claim.segment


def _is_opening(lead: Lead, kept: Claim) -> bool:
    """The review tells of an outlet whose volume came from nothing, or went to it."""
    claim, sides = lead.claim, sorted([lead.evidence.value, lead.evidence.baseline or 0])
    if not (isinstance(kept.analysis, Review) and claim.over_time and claim.measure.is_total):
        return False
    is_outlet = [condition.column for condition in claim.segment] == [kept.analysis.outlet]
    lasts = claim.kind != "spike" or claim.direction == "up"
    return (
        is_outlet
        and lasts
        and periods(claim).inside[0][0] > periods(kept).whole[0]
        and sides[0] < sides[1] / 50
    )


def _repeats_analysis(claim: Claim, kept: Claim) -> bool:
    """An experiment's own comparison stands for the scan's of its arms."""
    if claim.analysis or claim.over_time or not isinstance(kept.analysis, Experiment):
        return False
    arms = [condition.column for condition in claim.segment] == [kept.segment[0].column]
    return arms and claim.measure == kept.measure


def _rolls_up(claim: Claim) -> bool:
    return claim.measure.gather is not None or claim.measure.agg == "mean"


def _overlap(claim: Claim, other: Claim) -> bool:
    if "trend" in (claim.kind, other.kind):
        return "spike" not in (claim.kind, other.kind)
    (a, b), (c, d) = periods(claim).inside[0], periods(other).inside[0]
    return (min(b, d) - max(a, c)) * 2 > max(b, d) - min(a, c)
