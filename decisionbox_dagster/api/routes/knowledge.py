"""The documents that tell a model about the business."""

from fastapi import UploadFile

from decisionbox_dagster.api.dependencies import TheProject, TheServices, TheStore
from decisionbox_dagster.api.envelope import Data, Status
from decisionbox_dagster.api.routing import api_router, needs
from decisionbox_dagster.knowledge import sources
from decisionbox_dagster.knowledge.documents import MAX_BYTES
from decisionbox_dagster.model.source import KnowledgeSource

router = api_router("Knowledge sources")

_FORM_BYTES = 100_000


class SourceText(KnowledgeSource):
    passages: list[str]


@router.get("/projects/{project_id}/sources")
def list_sources(project: TheProject, store: TheStore) -> Data[list[KnowledgeSource]]:
    return Data(store.sources.of(project.id))


@router.post(
    "/projects/{project_id}/sources", status_code=201, max_body_size=MAX_BYTES + _FORM_BYTES
)
@needs("member")
def add_source(
    project: TheProject, file: UploadFile, services: TheServices
) -> Data[KnowledgeSource]:
    """Markdown, text, PDF or CSV. It replaces a source of the same name."""
    return Data(sources.add_source(services, project, file.filename or "", file.file.read()))


@router.get("/projects/{project_id}/sources/{source_id}")
def get_source(project: TheProject, source_id: str, store: TheStore) -> Data[SourceText]:
    """The hit `{source_id}-3` is `passages[3]`."""
    source = sources.find_source(store, project, source_id)
    return Data(SourceText(**dict(source), passages=sources.source_passages(store, source)))


@router.delete("/projects/{project_id}/sources/{source_id}")
@needs("member")
def delete_source(project: TheProject, source_id: str, store: TheStore) -> Data[Status]:
    sources.remove_source(store, sources.find_source(store, project, source_id))
    return Data(Status(status="deleted"))
