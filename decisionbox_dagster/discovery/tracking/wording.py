"""A finding's fate in a sentence."""

from collections.abc import Sequence

from decisionbox_dagster.discovery.tracking.judging import Move
from decisionbox_dagster.model.claim import Claim
from decisionbox_dagster.model.history import CHANGES
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.tracking import Figure
from decisionbox_dagster.reports.figures import figure, is_share
from decisionbox_dagster.scan.phrases import during, sentence
from decisionbox_dagster.scan.wording import label

FIRST = "First reported in this run."
BACK = "It had been resolved, and is back."
UNCHANGED = "The data behind it has not changed."
NO_ROWS = "No new rows have arrived."
TOO_LITTLE = "There is too little new data to tell whether it has changed."
FOUND_AGAIN = "It was reported before. Findings of its kind are not tested for a change."
NOT_FOUND_AGAIN = "This run did not find it again. These are its earlier figures."
FLOWING = "The table is getting rows again."

_ENDINGS: dict[Move, str] = {
    "same": "That is no clear change from {was}.",
    "stronger": "The gap has widened: it was {was}.",
    "weaker": "The gap has narrowed: it was {was}.",
    "gone": "Its interval rules out a gap worth reporting. It was {was}.",
    "overtaken": "The gap has closed mostly because the rest moved. It was {was}.",
}


def news(insights: Sequence[Insight], muted: int) -> str:
    """How a later run's summary begins."""
    statuses = [each.history.status for each in insights if each.history]
    counts = [f"{statuses.count(status)} {status}" for status in CHANGES if status in statuses]
    text = f"Since the last run: {', '.join(counts) or 'nothing has changed'}."
    return f"{text} Muted by feedback: {muted}." if muted else text


def moved(claim: Claim, move: Move, now: Figure, was: Figure, lag_days: int) -> str:
    when = during(now.span) if now.span else "measured on the whole table"
    text = f"{sentence(when)}, {subject(claim)} was {figure(now.value, claim, was.value)}"
    if now.baseline is not None and not is_share(claim):
        other = "before it began" if claim.over_time else "for the rest"
        text += f", against {figure(now.baseline, claim, was.value)} {other}"
    before = figure(was.value, claim, was.value)
    ending = _ENDINGS[move] if now.baseline is not None or move == "same" else "It was {was}."
    return f"{text}. {ending.format(was=before)}{waiting(lag_days)}"


def waiting(lag_days: int) -> str:
    days = "day is" if lag_days == 1 else f"{lag_days} days are"
    return f" The last {days} left out, as their outcomes are still arriving." if lag_days else ""


def subject(claim: Claim) -> str:
    return "its share" if claim.fault or is_share(claim) else f"the {label(claim)}"
