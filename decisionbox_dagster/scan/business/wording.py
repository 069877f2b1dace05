"""The headline and the first sentence of each analysis."""

from decisionbox_dagster.model.analysis import (
    Experiment,
    Exposure,
    Panel,
    Review,
    Together,
    Watchlist,
)
from decisionbox_dagster.model.claim import Claim, Evidence
from decisionbox_dagster.scan import phrases, words
from decisionbox_dagster.scan.phrases import count, during, gap, growth, number, percent
from decisionbox_dagster.sql.claims.periods import length, periods

Texts = tuple[str, str]


def analysis_texts(claim: Claim, evidence: Evidence, what: str, things: str) -> Texts:
    """`what` is the measure's label, and `things` the claim's units."""
    value, baseline = evidence.value, evidence.baseline or 0.0
    match claim.analysis:
        case Review():
            spans = periods(claim)
            weeks = f"{length(spans.inside) // 7} weeks"
            return (
                f"{what} in the last {weeks}: {growth(value, baseline)} on the {weeks} before",
                f"{what} came to {number(value)} {during(spans.inside[0])}, against "
                f"{number(baseline)} in the {weeks} before ({growth(value, baseline)}).",
            )
        case Watchlist() as plan:
            return _watchlist(plan, claim, evidence, what, things)
        case Exposure() as plan:
            return _exposure(plan, evidence, what, things)
        case Panel() as plan:
            table = _table(plan.table)
            item = " and ".join(words.one_of(words.things_of(_table(ref))) for ref in plan.keys)
            return (
                f"{what} is {gap(value, baseline)} in {things} with {words.readable(table)}",
                f"over {count(evidence.n, things)} in which a {item} has a row in {table}, {what} "
                f"averages {number(value)}, against {number(baseline)} in its own other {things}. "
                f"{things.capitalize()} with nothing count as zero.",
            )
        case Together():
            given, other = _picked(claim), phrases.value(_one(claim.measure.value))
            return (
                f"{value:.0%} of {things} with {given} also hold {other}",
                f"of the {count(evidence.n, things)} with {given}, {percent(value)} also hold "
                f"{other}, against {percent(baseline)} of the others.",
            )
        case Experiment() as plan:
            return _experiment(plan, claim, evidence, what, things)
    raise ValueError("The claim has no analysis.")


def _table(qualified: str) -> str:
    return qualified.partition(".")[2] or qualified


def _one(value: object) -> str | bool | int | float | None:
    return value if isinstance(value, str | bool | int | float) else None


def _picked(claim: Claim) -> str:
    return phrases.value(_one(claim.segment[0].value))


def _watchlist(plan: Watchlist, claim: Claim, evidence: Evidence, what: str, things: str) -> Texts:
    days, among = claim.measure.horizon or 0, round(evidence.n / (evidence.value or 1))
    by_chance = round((evidence.baseline or 0) * among)
    if plan.rule == "quiet":
        return (
            f"{evidence.n:,} regular {things} have been silent for {days} days or more",
            f"of {among:,} {things} with a rhythm of their own, {evidence.n:,} have been silent "
            f"for at least {days} days, and far longer than is usual for them. "
            f"Chance alone would give about {by_chance:,}.",
        )
    return (
        f"{evidence.n:,} of the top {among:,} {things} halved their {what}",
        f"of the {among:,} {things} with the most {what} in the {days // 7} weeks before the last "
        f"{days // 7}, {evidence.n:,} then fell to half or less. Of the top {among:,} of the later "
        f"period, {by_chance:,} had doubled.",
    )


def _exposure(plan: Exposure, evidence: Evidence, what: str, things: str) -> Texts:
    value, baseline, table = evidence.value, evidence.baseline or 0.0, _table(plan.table)
    cases = f"over {count(evidence.n, 'cases')} of a {words.one_of(things)} listed in {table}"
    if plan.compares == "lift":
        return (
            f"{what} is {gap(value, baseline)} than expected for {things} while in {table}",
            f"{cases}, {what} was {number(value)} during those dates, against {number(baseline)} "
            "had they moved as the others did.",
        )
    return (
        f"{things} in {table} already differed: their {what} was {gap(value, baseline)} beforehand",
        f"{cases}, {what} was {number(value)} before those dates, against {number(baseline)} "
        "for the others.",
    )


def _experiment(
    plan: Experiment, claim: Claim, evidence: Evidence, what: str, things: str
) -> Texts:
    value, baseline = evidence.value, evidence.baseline or 0.0
    arm = f"{phrases.column(claim.segment[0].column, claim)} {_picked(claim)}"
    control, like = phrases.value(plan.control), max(abs(value), abs(baseline))
    now, before = (phrases.figure(x, claim.measure, like) for x in (value, baseline))
    who = f"the {count(evidence.n, things)} in {arm}"
    said = f"for {who}, the {what} is {now}, against {before} in {control}."
    if (evidence.q_value or 0) > 0.05:
        return (
            f"no clear difference in {what} between {arm} and {control}",
            f"{said} Chance could explain that.",
        )
    return f"{what} is {gap(value, baseline)} in {arm} than in {control}", said
