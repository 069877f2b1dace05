"""What a model is told of earlier runs, and of what their readers said."""

from collections.abc import Callable, Iterator

from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.feedback import Feedback
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.store.connection import Store

DISCOVERIES = 5
_MOST_FEEDBACK = 30
_MOST_FINDINGS = 40
_MOST_ACTIONS = 15
_LONGEST_LINE = 400
_ADVICE = {"like": "Liked, so keep an eye on it", "dislike": "Disliked, so do not raise it again"}

Shows = Callable[[Insight], bool]


def previous_context(store: Store, project_id: str, shows: Shows = lambda _: True) -> str:
    """At most 85 short lines, with feedback first. `shows` keeps out what may name a person."""
    discoveries = store.discoveries.latest(project_id, DISCOVERIES)
    sections = {
        "Readers' feedback": _feedback(store, project_id, shows),
        "Already reported": _distinct(_findings(discoveries, shows), _MOST_FINDINGS),
        "Already proposed": _distinct(_actions(discoveries, shows), _MOST_ACTIONS),
    }
    return "\n\n".join(
        "\n".join([f"{title}:", *(f"- {' '.join(line.split())[:_LONGEST_LINE]}" for line in lines)])
        for title, lines in sections.items()
        if lines
    )


def _feedback(store: Store, project_id: str, shows: Shows) -> list[str]:
    lines = []
    for feedback in reversed(store.feedback.of_project(project_id)[-_MOST_FEEDBACK:]):
        if subject := _subject(store, feedback, shows):
            comment = f' They wrote: "{feedback.comment}"' if feedback.comment else ""
            lines.append(f"{_ADVICE[feedback.rating]}: {subject[:200]}.{comment}")
    return lines


def _subject(store: Store, feedback: Feedback, shows: Shows) -> str | None:
    title, insights = store.feedback.target(feedback)
    return title if all(map(shows, insights)) else None


def _findings(discoveries: list[Discovery], shows: Shows) -> Iterator[tuple[str, str]]:
    for discovery in discoveries:
        for insight in discovery.insights:
            if insight.survived and shows(insight):
                history = insight.history
                state = f"{history.status}, " if history else ""
                line = f"{insight.name} ({state}{discovery.discovery_date:%Y-%m-%d})"
                yield history.finding_id if history else insight.name, line


def _actions(discoveries: list[Discovery], shows: Shows) -> Iterator[tuple[str, str]]:
    for discovery in discoveries:
        hidden = {insight.id for insight in discovery.insights if not shows(insight)}
        for action in discovery.recommendations:
            related = action.related_insight_ids
            # An action that outlived its findings cannot be checked against them.
            if related and hidden.isdisjoint(related):
                yield action.tracking_id or action.title, f"{action.title} ({action.status})"


def _distinct(keyed: Iterator[tuple[str, str]], most: int) -> list[str]:
    """The first line of each key, which is the newest."""
    lines: dict[str, str] = {}
    for key, line in keyed:
        lines.setdefault(key, line)
    return list(lines.values())[:most]
