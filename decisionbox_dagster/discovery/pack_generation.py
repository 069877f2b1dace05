"""Writing a domain pack from a project's tables and documents."""

from contextlib import closing
from datetime import timedelta
from itertools import zip_longest

from decisionbox_dagster.agent.models import project_llm
from decisionbox_dagster.discovery import access
from decisionbox_dagster.discovery.failures import explain
from decisionbox_dagster.discovery.schema_index import index_project
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.knowledge.packs.drafting import draft_pack
from decisionbox_dagster.knowledge.packs.editing import add_pack, replace_pack
from decisionbox_dagster.knowledge.packs.lifecycle import generated_pack, pack_request
from decisionbox_dagster.knowledge.packs.writing import Section, Writer
from decisionbox_dagster.knowledge.sources import source_passages
from decisionbox_dagster.model.errors import Conflict, UserError
from decisionbox_dagster.model.ids import now
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.schema import Schema
from decisionbox_dagster.store.connection import Store

# A worker that was killed cannot put the state back.
ABANDONED_AFTER = timedelta(hours=1)


def begin_generation(store: Store, project: Project) -> Project:
    """Of two callers, one gets Conflict."""
    pack_request(project)
    abandoned = project.state == "pack_generation" and now() - project.updated_at > ABANDONED_AFTER
    waiting = project.state == "pack_generation_pending" or abandoned
    if not (waiting and store.packs.move_project(project, "pack_generation")):
        raise Conflict(f"{project.name} is not waiting for a pack to be generated.")
    return project.model_copy(update={"state": "pack_generation"})


def fail_generation(store: Store, project: Project, reason: str) -> None:
    store.packs.move_project(project, "pack_generation_pending", pack_gen_last_error=reason)


def generate_pack(services: Services, project: Project) -> int:
    """For a project that `begin_generation` returned. Gives the number of attempts."""
    store = services.store
    try:
        schema = _schema(services, project)
        pack, attempts = draft_pack(pack_request(project), schema), 1
        if llm := project_llm(services, project):
            pack, attempts = Writer(llm, schema, _documents(store, project)).whole(pack)
        add_pack(store, pack)
    except BaseException as error:
        reason = explain(error) if isinstance(error, Exception) else "It was cancelled."
        fail_generation(store, project, reason)
        raise
    store.packs.move_project(project, "pack_generation_done", pack_gen_last_error=None)
    return attempts


def redo_section(services: Services, project: Project, section: Section, feedback: str) -> int:
    """Gives the number of attempts. A failure leaves the pack as it was."""
    store = services.store
    pack = generated_pack(store, project)
    llm = project_llm(services, project)
    if llm is None:
        raise UserError("Acting on feedback needs a language model. Edit the pack instead.")
    writer = Writer(llm, _schema(services, project), _documents(store, project))
    pack, attempts = writer.rewrite(pack, [section], feedback)
    replace_pack(store, pack)
    return attempts


def _schema(services: Services, project: Project) -> Schema:
    credentials = access.stored_credentials(services, project)
    with closing(access.connect_warehouse(project, credentials)) as warehouse:
        schema = index_project(services.store, project, access.listed_fence(warehouse, project), {})
    kept = access.tables_in_scope(project, (table.qualified for table in schema.tables))
    return Schema(tables=[table for table in schema.tables if table.qualified in kept])


def _documents(store: Store, project: Project) -> list[str]:
    """The start of every document first, so that a long one does not crowd out the others."""
    each = [
        [f"From {source.name}:\n{text}" for text in source_passages(store, source)]
        for source in store.sources.of(project.id)
    ]
    return [text for layer in zip_longest(*each) for text in layer if text]
