"""A discovery as plain text: findings, then notes on the data, then actions."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping

from decisionbox_dagster.cli.terminal import plain
from decisionbox_dagster.model.discovery import Discovery, is_checked
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.recommendation import Recommendation

_WIDEST = 100
_INDENT = " " * 5


def as_text(discovery: Discovery) -> str:
    numbers = {insight.id: number for number, insight in enumerate(discovery.findings, 1)}
    sections = {
        "Findings": [_insight(each, f"{numbers[each.id]}.") for each in discovery.findings],
        "Notes on the data": [_insight(each, "-") for each in discovery.notes],
        "Actions": [
            _action(each, f"{number}.", numbers)
            for number, each in enumerate(discovery.recommendations, 1)
        ],
        "Not completed": [_item("-", error) for error in discovery.summary.errors or ()],
    }
    blocks = [] if discovery.findings else ["Nothing stands out."]
    for title, items in sections.items():
        if items:
            blocks += [title, *("\n".join(item) for item in items)]
    closing = discovery.summary.coverage
    if rejected := sum(not insight.survived for insight in discovery.insights):
        closing += f" Leads that did not hold on all rows, and are not shown: {rejected}."
    return "\n\n".join(filter(None, [*blocks, _wrapped(closing.strip(), "", "")]))


def _insight(insight: Insight, mark: str) -> Iterator[str]:
    verdict = insight.validation.status if insight.validation and is_checked(insight) else None
    yield from _item(mark, f"{insight.name} [{insight.severity}, {verdict or 'NOT CHECKED'}]")
    yield _wrapped(insight.description)
    for caveat in insight.evidence.caveats if insight.evidence else ():
        if caveat not in insight.description:
            yield _wrapped(caveat)


def _action(action: Recommendation, mark: str, numbers: Mapping[str, int]) -> Iterator[str]:
    related = [str(numbers[each]) for each in action.related_insight_ids or () if each in numbers]
    source = f", finding{'s' * (len(related) > 1)} {', '.join(related)}" if related else ""
    yield from _item(mark, f"{action.title} [priority {action.priority}{source}]")
    if impact := action.expected_impact.estimated_improvement:
        yield _wrapped(f"At stake: {impact}")
    for step in action.actions:
        yield _wrapped(step, f"{_INDENT}- ", f"{_INDENT}  ")


def _item(mark: str, text: str) -> Iterator[str]:
    yield _wrapped(text, f"{mark:>4} ")


def _wrapped(text: str, first: str = _INDENT, rest: str = _INDENT) -> str:
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDEST
    return textwrap.fill(
        plain(text),
        max(40, min(columns, _WIDEST)),
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
