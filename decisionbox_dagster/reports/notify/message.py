"""What is said about a run, and whether it is worth saying."""

from dataclasses import dataclass, field
from typing import Any

from decisionbox_dagster.hooks import RunCompletion
from decisionbox_dagster.model.channel import Occasion
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.history import CHANGES
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.reports.figures import counted

_MOST_LINES = 10
_LONGEST_LINE = 500


@dataclass(frozen=True)
class Message:
    subject: str
    lines: list[str]
    # The webhook's body.
    event: dict[str, Any]
    occasions: set[Occasion] = field(default_factory=set)
    discovery: Discovery | None = None
    project_name: str = ""


def about_run(project: Project, run: RunCompletion, discovery: Discovery | None) -> Message:
    data: dict[str, Any] = {
        "project_id": project.id,
        "project_name": project.name,
        "run_id": run.run_id,
    }
    event = {"type": f"run.{run.status}", "timestamp": run.completed_at.isoformat(), "data": data}
    if discovery is None:
        failed = run.status == "failed"
        data["error"] = run.error
        return Message(
            subject=_line(f"{project.name}: the run {'failed' if failed else 'was cancelled'}"),
            lines=[_line(run.error)] if run.error else [],
            event=event,
            occasions={"changes", "failures", "always"} if failed else {"always"},
        )

    changes = _changes(discovery)
    data["discovery_id"], data["summary"] = discovery.id, discovery.summary.text
    data["changes"] = [_change(status, insight) for status, insight in changes]
    statuses = [status for status, _ in changes]
    counts = [f"{statuses.count(status)} {status}" for status in CHANGES if status in statuses]
    lines = [_line(f"{status.capitalize()}: {each.name}") for status, each in changes[:_MOST_LINES]]
    if len(changes) > _MOST_LINES:
        lines.append(f"And {counted(len(changes) - _MOST_LINES, 'more change')}.")
    return Message(
        subject=_line(f"{project.name}: {', '.join(counts) or 'nothing has changed'}"),
        lines=[*lines, _line(discovery.summary.text)],
        event=event,
        occasions={"changes", "always"} if {"new", "worsened"} & set(statuses) else {"always"},
        discovery=discovery,
        project_name=project.name,
    )


def trial(project: Project) -> Message:
    data = {"project_id": project.id, "project_name": project.name}
    return Message(
        subject=_line(f"{project.name}: a test from DecisionBox"),
        lines=["This channel works."],
        event={"type": "test", "data": data},
    )


def _changes(discovery: Discovery) -> list[tuple[str, Insight]]:
    """Nobody is disturbed for a finding that the warehouse did not bear out."""
    return [
        (status, insight)
        for status in CHANGES
        for insight in discovery.insights
        if insight.checked and insight.history and insight.history.status == status
    ]


def _change(status: str, insight: Insight) -> dict[str, Any]:
    assert insight.history
    return {
        "status": status,
        "insight_id": insight.id,
        "finding_id": insight.history.finding_id,
        "name": insight.name,
        "severity": insight.severity,
        "text": insight.history.text,
    }


def _line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…"
