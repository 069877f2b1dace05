"""Projects, with their prompts, focus and schedule."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from decisionbox_dagster.api.dependencies import (
    Caller,
    Limit,
    Offset,
    TheProject,
    TheQueue,
    TheServices,
    TheStore,
    page_size,
)
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.inputs import ProjectInput
from decisionbox_dagster.api.projects import editing
from decisionbox_dagster.api.public import PublicProject, public_project
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.discovery.timetable import next_times
from decisionbox_dagster.knowledge.packs.library import load_pack
from decisionbox_dagster.model.focus import Focus
from decisionbox_dagster.model.project import Prompts

router = api_router("Projects")


class DeletedProject(BaseModel):
    deleted: str
    # The secret store refused, so the project's secrets are still in it.
    secrets_skipped: bool


@router.post("/projects", status_code=201)
@needs("member")
def create_project(
    sent: ProjectInput, services: TheServices, caller: Caller
) -> Data[PublicProject]:
    """Needs a name and a warehouse. A credential in a `config` is saved as a secret."""
    return Data(public_project(editing.create(services, caller, sent)))


@router.get("/projects")
def list_projects(
    store: TheStore, limit: Limit = 50, offset: Offset = 0
) -> Data[list[PublicProject]]:
    """Newest first."""
    return Data(list(map(public_project, store.projects.page(page_size(limit, 50), offset))))


@router.get("/projects/{project_id}")
def get_project(project: TheProject) -> Data[PublicProject]:
    return Data(public_project(project))


@router.put("/projects/{project_id}")
@needs("member")
def update_project(
    sent: ProjectInput, project: TheProject, services: TheServices, queue: TheQueue, caller: Caller
) -> Data[PublicProject]:
    """Changes the fields that are sent. Domain and category are fixed."""
    return Data(public_project(editing.update(services, queue, caller, project, sent)))


@router.delete("/projects/{project_id}")
@needs("admin")
def delete_project(
    project: TheProject, services: TheServices, queue: TheQueue
) -> Data[DeletedProject]:
    """With its runs, findings, uploads and secrets."""
    secrets_gone = editing.delete(services, queue, project)
    return Data(DeletedProject(deleted=project.id, secrets_skipped=not secrets_gone))


@router.get("/projects/{project_id}/prompts")
def get_prompts(project: TheProject, store: TheStore, defaults: bool = False) -> Data[Prompts]:
    """With `defaults`, the pack's, as a new project would get them."""
    if project.prompts and not defaults:
        return Data(project.prompts)
    return Data(load_pack(store, project.domain).project_prompts(project.category))


@router.put("/projects/{project_id}/prompts")
@needs("member")
def replace_prompts(prompts: Prompts, project: TheProject, store: TheStore) -> Data[Prompts]:
    store.projects.update(project.id, prompts=prompts)
    return Data(prompts)


@router.get("/projects/{project_id}/focus")
def get_focus(project: TheProject) -> Data[Focus]:
    """Outcomes, exclusions, and corrections to the inferred roles and joins."""
    return Data(project.focus)


@router.put("/projects/{project_id}/focus")
@needs("member")
def replace_focus(
    focus: Focus, project: TheProject, services: TheServices, queue: TheQueue, caller: Caller
) -> Data[Focus]:
    """A change queues indexing."""
    return Data(editing.update(services, queue, caller, project, ProjectInput(focus=focus)).focus)


@router.get("/projects/{project_id}/schedule/next")
def list_next_times(
    project: TheProject,
    count: Annotated[int, Query(ge=1, le=100)] = 5,
    cron_expr: Annotated[str, Query(max_length=200)] = "",
    timezone: Annotated[str, Query(max_length=200)] = "",
) -> Data[list[datetime]]:
    """Of the project's schedule, even if it is off, or of the one given."""
    tried = {"cron_expr": cron_expr, "timezone": timezone}
    schedule = project.schedule.model_copy(update={k: text for k, text in tried.items() if text})
    return Data(next_times(schedule, count))
