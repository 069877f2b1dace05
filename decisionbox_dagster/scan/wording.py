"""A claim and its figures in a headline and a sentence: association, never cause."""

from decisionbox_dagster.model.analysis import Exposure
from decisionbox_dagster.model.claim import Claim, Evidence
from decisionbox_dagster.scan import phrases, words
from decisionbox_dagster.scan.business.wording import analysis_texts
from decisionbox_dagster.scan.phrases import count, day, during, figure, number, percent, sentence
from decisionbox_dagster.sql.claims.periods import periods


def segment_phrase(claim: Claim) -> str:
    return phrases.conditions(claim.segment, claim)


def target_segment(claim: Claim) -> str | None:
    return f"{noun(claim)}{_where(claim)}" if claim.segment else None


def noun(claim: Claim) -> str:
    if claim.noun:
        return claim.noun
    if claim.grain:
        return words.things_of(claim.grain.rpartition(".")[2])
    return words.rows_of(claim.table.partition(".")[2] or claim.table)


def counted_noun(claim: Claim) -> str:
    """What `evidence.n` counts. One entity may be listed many times."""
    if isinstance(claim.analysis, Exposure):
        return f"listings of {noun(claim)} in {claim.analysis.table.rpartition('.')[2]}"
    return noun(claim)


def label(claim: Claim) -> str:
    measure = claim.measure
    columns = " and ".join(phrases.column(ref, claim) for ref in measure.columns)
    return measure.label or (
        f"{measure.agg} of {columns}" if columns else f"number of {noun(claim)}"
    )


def headline(claim: Claim, evidence: Evidence) -> str:
    scope = _scope(claim)
    return sentence(_texts(claim, evidence)[0] + (scope and f", counting only {scope}"))


def describe(claim: Claim, evidence: Evidence) -> str:
    scope = _scope(claim)
    return sentence((scope and f"counting only {scope}: ") + _texts(claim, evidence)[1])


def _scope(claim: Claim) -> str:
    """A finding about a part must not read as one about the whole. Leaving a little out may."""
    narrowing = [condition for condition in claim.where if condition.op != "!="]
    if claim.analysis or not narrowing:
        return ""
    return f"{noun(claim)} where {phrases.conditions(narrowing, claim)}"


def _texts(claim: Claim, evidence: Evidence) -> tuple[str, str]:
    if claim.analysis:
        return analysis_texts(claim, evidence, label(claim), noun(claim))
    if claim.fault == "missing" and claim.over_time:
        return _gone_missing(claim, evidence)
    if claim.fault:
        return _note(claim, evidence)
    if evidence.baseline is None:
        return _level(claim, evidence)
    if claim.over_time:
        return _change(claim, evidence, evidence.baseline)
    if claim.top or claim.measure.is_total:
        return _concentration(claim, evidence, evidence.baseline)
    if claim.segment:
        return _segment(claim, evidence, evidence.baseline)
    return _weakest_step(claim, evidence, evidence.baseline)


def _where(claim: Claim) -> str:
    return f" where {segment_phrase(claim)}" if claim.segment else ""


def _figures(claim: Claim, value: float, baseline: float) -> tuple[str, str]:
    like = max(abs(value), abs(baseline))
    return figure(value, claim.measure, like), figure(baseline, claim.measure, like)


def _segment(claim: Claim, evidence: Evidence, baseline: float) -> tuple[str, str]:
    now, rest = _figures(claim, evidence.value, baseline)
    gap = phrases.gap(evidence.value, baseline, claim.measure.unit == "days")
    reasons = " and ".join(phrases.column(ref, claim) for ref in evidence.explained_by)
    mostly = f", mostly through {reasons}" if reasons else ""
    return (
        f"{label(claim)} is {gap}{_where(claim)}{mostly}",
        f"for the {count(evidence.n, noun(claim))}{_where(claim)}, the {label(claim)} is {now}, "
        f"against {rest} for the rest.",
    )


def _level(claim: Claim, evidence: Evidence) -> tuple[str, str]:
    now, things = figure(evidence.value, claim.measure), noun(claim)
    if claim.measure.gather == "came_back":
        back = f"come back within {claim.measure.horizon} days"
        seen = f" first seen from {day(claim.since)}" if claim.since else ""
        return (
            f"{evidence.value:.0%} of new {things} {back}",
            f"of the {count(evidence.n, things)}{seen} who have had the time, {now} {back}.",
        )
    return (
        f"{label(claim)} is {now} overall",
        f"over {count(evidence.n, things)}, the {label(claim)} is {now}.",
    )


def _change(claim: Claim, evidence: Evidence, baseline: float) -> tuple[str, str]:
    spans, (now, before) = periods(claim), _figures(claim, evidence.value, baseline)
    what, where, start = label(claim), _where(claim), day(spans.inside[0][0])
    rate = {"day": " a day", "active day": " per active day"}[
        claim.measure.per
    ] * claim.measure.is_total
    the = "" if claim.measure.agg == "sum" else "the "
    subject = f"{the}{what}{where}"
    if claim.kind == "trend":
        return (
            f"{what}{where} gradually {phrases.move(evidence.value, baseline)}",
            f"{subject} went from {before}{rate} ({during(spans.baseline[0])}) "
            f"to {now} ({during(spans.inside[0])}).",
        )
    if claim.kind == "spike":
        moved = phrases.move(evidence.value, baseline, "jumped", "dipped")
        when = during(spans.inside[0])
        return (
            f"{what}{where} {moved} {when}",
            f"{when}, {subject} was {now}{rate}, against {before} on other days.",
        )
    if claim.kind == "retention":
        gap = phrases.gap(evidence.value, baseline)
        return (
            f"{what} is {gap} among {noun(claim)} new since {start}",
            f"of the {count(evidence.n, noun(claim))}{where} first seen since {start}, {subject} "
            f"is {now}, against {before} of those first seen earlier.",
        )
    moved = phrases.move(evidence.value, baseline, "is up", "is down")
    return (
        f"{what}{where} {moved} since {start}",
        f"since {start}, {subject} has been {now}{rate}, against {before} before.",
    )


def _concentration(claim: Claim, evidence: Evidence, even: float) -> tuple[str, str]:
    what, things, share = label(claim).removeprefix("number of "), noun(claim), evidence.value
    if not claim.top:
        value = (
            phrases.value(claim.segment[0].value)
            if not isinstance(claim.segment[0].value, list)
            else ""
        )
        plain = len(claim.segment) == 1 and claim.segment[0].op == "="
        who = (
            f"{phrases.column(claim.segment[0].column, claim)} {value}"
            if plain
            else f"the group{_where(claim)}"
        )
        return (
            f"{who} accounts for {share:.0%} of {what}",
            f"the {count(evidence.n, things)}{_where(claim)} make up {percent(share)} of {what}; "
            f"an even share would be {percent(even)}.",
        )
    everyone = f"{round(evidence.n / even):,} {things}{_where(claim)}"
    if claim.top == 1:
        return (
            f"one {words.one_of(things)} accounts for {share:.0%} of {what}{_where(claim)}",
            f"the largest of the {everyone} accounts for {percent(share)} of their {what}.",
        )
    top = (
        "fifth of"
        if claim.top == 0.2
        else f"{claim.top:.0%} of"
        if claim.top < 1
        else f"{claim.top:.0f}"
    )
    return (
        f"the top {top} {things} account for {share:.0%} of {what}{_where(claim)}",
        f"the largest {evidence.n:,} of {everyone} account for {percent(share)} of their {what}.",
    )


def _weakest_step(claim: Claim, evidence: Evidence, others: float) -> tuple[str, str]:
    steps, step = claim.measure.steps, claim.measure.value
    place = steps.index(step) if not isinstance(step, list) and step in steps else 0
    before, after = phrases.value(steps[place - 1]), phrases.value(steps[place])
    return (
        f"{1 - evidence.value:.0%} of {noun(claim)} are lost between {before} and {after}",
        f"of the {count(evidence.n, noun(claim))} that reach {before}, {percent(evidence.value)} "
        f"go on to {after}, against {percent(others)} at the other steps.",
    )


def _gone_missing(claim: Claim, evidence: Evidence) -> tuple[str, str]:
    what, span = label(claim).removeprefix("share with no "), periods(claim).inside[0]
    when = f"since {day(span[0])}" if claim.window and not claim.window.end else during(span)
    return (
        f"{what} is missing on {evidence.value:.0%} of {noun(claim)}{_where(claim)} {when}",
        _change(claim, evidence, evidence.baseline or 0)[1],
    )


def _note(claim: Claim, evidence: Evidence) -> tuple[str, str]:
    what, things, share = label(claim), noun(claim), percent(evidence.value)
    table = (claim.events or claim.table).partition(".")[2] or claim.table
    within = "" if things == words.readable(table) else f" in {table}"
    rows = f"{round(evidence.value * evidence.n):,} of the {count(evidence.n, things)}{within}"
    if claim.fault == "stale" and claim.window and claim.window.start:
        silent = periods(claim).inside[0]
        return (
            f"{table} has had no rows since {day(claim.window.start)}",
            f"{table} had {number(evidence.baseline or 0)} rows a day, and none {during(silent)}, "
            "while other tables went on.",
        )
    if claim.fault == "class":
        return (
            f"{things}{_where(claim)} hold {share} of all {what}",
            f"the {count(evidence.n, things)}{_where(claim)} are {percent(evidence.baseline or 0)} "
            f"of {table} and hold {share} of its {what}, probably in another unit. "
            "The scan's other findings leave them out.",
        )
    if claim.fault == "duplicate":
        return f"{share} of {things} in {table} are repeated", f"{rows} are on more than one row."
    if claim.fault == "placeholder":
        return (
            f"{what} is {claim.measure.value} on {share} of {things}, probably for “none”",
            f"{rows} have {what} {claim.measure.value}, far from every other value.",
        )
    fault = {
        "missing": what.removeprefix("share with "),
        "negative": f"a negative {what}",
    }.get(str(claim.fault), what)
    return f"{share} of {things}{within} have {fault}", f"{rows} have {fault}."
