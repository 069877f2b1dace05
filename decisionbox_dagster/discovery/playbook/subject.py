"""What a finding is about, in the words that a pack's stems are matched against."""

from collections.abc import Iterable

from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.pack import Tone
from decisionbox_dagster.model.words import words


def measure_text(insight: Insight) -> str:
    if insight.claim is None:
        return insight.name
    measure = insight.claim.measure
    counted = measure.value if isinstance(measure.value, list) else [measure.value]
    names = [measure.label, *_names(measure.columns), *(v for v in counted if isinstance(v, str))]
    # A count of rows measures whatever the table holds.
    if measure.agg == "count" and not measure.columns:
        names.append(table_text(insight))
    return " ".join(names)


def segment_text(insight: Insight) -> str:
    """Column names only: a product called "Churn Butter" says nothing about churn."""
    if insight.claim is None:
        return insight.target_segment or ""
    return " ".join(_names(condition.column for condition in insight.claim.segment))


def table_text(insight: Insight) -> str:
    return " ".join(words(insight.claim.table.rpartition(".")[2])) if insight.claim else ""


def tone(insight: Insight) -> Tone:
    if insight.claim is None or insight.good is None:
        return "neutral"
    return "good" if insight.claim.direction == insight.good else "bad"


def _names(columns: Iterable[str]) -> list[str]:
    return [column.partition(".")[2] or column for column in columns]
