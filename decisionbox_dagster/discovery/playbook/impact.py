"""What a finding comes to, computed from its evidence. It sizes a gap and claims no cause."""

from decisionbox_dagster.discovery.playbook.subject import tone
from decisionbox_dagster.model.claim import Claim, Evidence
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.pack import Play
from decisionbox_dagster.model.recommendation import Impact
from decisionbox_dagster.reports.figures import about, counted, figure, is_share
from decisionbox_dagster.scan.phrases import count
from decisionbox_dagster.scan.wording import noun

# A shorter record is too little to scale to a year.
_DAYS_FOR_A_YEARLY_FIGURE = 90
_NO_CAUSE = "This is the size of an observed gap, and does not show what an action would achieve."


def impact(insight: Insight, play: Play) -> Impact:
    claim, evidence = insight.claim, insight.evidence
    if claim is None or evidence is None or not insight.checked:
        return Impact(
            metric=claim.measure.label if claim else "",
            estimated_improvement="Not estimated",
            reasoning="The finding's figures were not measured again in the warehouse.",
        )
    if claim.analysis:
        # Its figures are not a plain gap between two groups, and its own words give them.
        return Impact(
            metric=claim.measure.label,
            estimated_improvement="Not estimated",
            reasoning=" ".join([insight.name.rstrip(".") + ".", *evidence.caveats]),
        )
    estimate = _total(insight, claim, evidence, play) or _gap(claim, evidence)
    reasons = [_measured(claim, evidence), *evidence.caveats]
    if claim.kind not in ("quality", "concentration"):
        reasons.append(_NO_CAUSE)
    return Impact(
        metric=claim.measure.label, estimated_improvement=estimate, reasoning=" ".join(reasons)
    )


def _total(insight: Insight, claim: Claim, evidence: Evidence, play: Play) -> str | None:
    adds_up = claim.measure.agg not in ("mean", "ratio") or play.adds_up
    if (
        not (adds_up and play.controllable and evidence.excess)
        or abs(evidence.excess) < 1
        or tone(insight) == "neutral"
        or claim.kind in ("quality", "concentration")
        # Another column accounts for the gap, so closing it is no saving.
        or evidence.explained_by
    ):
        return None
    amount, period = _over_time(claim, abs(evidence.excess), evidence.days)
    what, countable = _what(claim, play)
    more, less = f"more {what}", f"fewer {what}" if countable else f"less {what}"
    seen, mended = (more, less) if claim.direction == "up" else (less, more)
    if claim.kind == "spike":
        return f"About {amount} {seen} than usual, in that one episode"
    if tone(insight) == "good":
        against = "the earlier level" if claim.window else "the level of the rest"
        return f"About {amount} {seen}{period} than at {against}"
    if claim.kind in ("change", "trend"):
        return f"About {amount} {mended}{period} if it went back to its earlier level"
    return f"About {amount} {mended}{period} if this segment matched the rest"


def _over_time(claim: Claim, excess: float, days: int | None) -> tuple[str, str]:
    if not days or claim.kind == "spike":
        return about(excess), ""
    if days >= _DAYS_FOR_A_YEARLY_FIGURE:
        return about(excess * 365 / days), " a year"
    return about(excess), f" in {counted(days, 'day')}"


def _what(claim: Claim, play: Play) -> tuple[str, bool]:
    measure = claim.measure
    if measure.agg == "rate":
        if isinstance(measure.value, str) and measure.value.lower().endswith("ed"):
            return f"{measure.value.lower()} {noun(claim)}", True
        return play.events, True
    if measure.agg in ("count", "distinct"):
        return noun(claim), True
    label = measure.label
    for prefix in ("average ", "mean ", "total ", "daily "):
        label = label.removeprefix(prefix)
    return f"in {label.removesuffix(' per day').removesuffix(' a day')}", False


def _gap(claim: Claim, evidence: Evidence) -> str:
    if claim.kind == "quality":
        return "Figures that can be relied on; no saving is estimated"
    if is_share(claim):
        return f"{figure(evidence.value, claim, 1)} of the total rests on this group"
    return f"{_figures(claim, evidence)}; no saving is estimated"


def _figures(claim: Claim, evidence: Evidence) -> str:
    values = [value for value in (evidence.value, evidence.baseline) if value is not None]
    return " against ".join(figure(value, claim, max(map(abs, values))) for value in values)


def _measured(claim: Claim, evidence: Evidence) -> str:
    over = f" over {counted(evidence.days, 'day')}" if evidence.days else ""
    return f"Measured at {_figures(claim, evidence)}, on {count(evidence.n, noun(claim))}{over}."
