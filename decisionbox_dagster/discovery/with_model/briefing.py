"""Gathering what a model is told of a project."""

from collections.abc import Iterator

from decisionbox_dagster.agent import tokens
from decisionbox_dagster.agent.briefing import Briefing
from decisionbox_dagster.agent.catalogue import Catalogue
from decisionbox_dagster.agent.masking import Masking, scrub
from decisionbox_dagster.discovery.playbook.areas import project_areas
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.pack import Area, DomainPack
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import RunOptions
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.scan import words
from decisionbox_dagster.store.connection import Store
from decisionbox_providers.llm.base import ModelInfo

EARLIER_DISCOVERIES = 5
# Of `max_steps`, unless `min_steps` is given.
LEAST_SHARE = 0.6


def chosen_areas(project: Project, pack: DomainPack, options: RunOptions) -> list[Area]:
    return [a for a in project_areas(project, pack) if not options.areas or a.id in options.areas]


def least_steps(options: RunOptions) -> int:
    given = options.min_steps
    return int(LEAST_SHARE * options.max_steps) if given is None else min(given, options.max_steps)


def masking_of(project: Project, schema: Schema, dialect: str) -> Masking:
    """A table that was not profiled has only its columns' names to go by."""
    for table in schema.tables:
        for column in table.columns if table.rows is None else ():
            named = words.hints(column.name, words.PERSONAL) or "name" in words.words(column.name)
            column.personal = column.personal or named
    return Masking(schema, dialect, project.focus)


def brief(
    store: Store,
    project: Project,
    pack: DomainPack,
    schema: Schema,
    dialect: str,
    info: ModelInfo,
    context: str = "",
) -> Briefing:
    masking = masking_of(project, schema, dialect)
    earlier = store.discoveries.latest(project.id, EARLIER_DISCOVERIES)
    rated = [line for found in earlier for line in _feedback(store, found, masking)]
    told = [line for found in earlier for line in _told(found, masking)]
    previous = [tokens.clip(scrub(line), 80) for line in dict.fromkeys(rated + told)]
    catalogue = Catalogue(schema, masking, dialect)
    return Briefing(project, pack, catalogue, dialect, info, previous, context)


def _names(found: Discovery, masking: Masking) -> dict[str, str]:
    """By id, those that may be shown."""
    names = {each.id: each.name for each in found.insights if masking.shows(each)}
    actions = [r for r in found.recommendations if names.keys() >= set(r.related_insight_ids or ())]
    return names | {each.id: each.title for each in actions}


def _feedback(store: Store, found: Discovery, masking: Masking) -> Iterator[str]:
    names = _names(found, masking)
    ids = {
        "insight": [each.id for each in found.insights],
        "recommendation": [each.id for each in found.recommendations],
    }
    for feedback in store.feedback.of_discovery(found.id):
        by_index = {str(n): each for n, each in enumerate(ids.get(feedback.target_type, ()))}
        if name := names.get(by_index.get(feedback.target_id, feedback.target_id)):
            yield f"A reader {feedback.rating}d: {name}. {feedback.comment or ''}".strip()


def _told(found: Discovery, masking: Masking) -> Iterator[str]:
    names = _names(found, masking)
    yield from (f"Found: {i.name}" for i in found.findings[:8] if i.checked and i.id in names)
    for action in found.recommendations[:3]:
        if action.id in names:
            yield f"Advised ({action.status}): {action.title}"
