"""A project's documents: stored as embedded passages, and found again for prompts and answers."""

from pathlib import PureWindowsPath

from decisionbox_dagster.agent.models import Installation, project_embedder
from decisionbox_dagster.agent.templates import as_data
from decisionbox_dagster.hooks import ContextRequest
from decisionbox_dagster.knowledge.documents import passages
from decisionbox_dagster.model.errors import NotFound, UserError
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.search import Hit
from decisionbox_dagster.model.source import KnowledgeSource
from decisionbox_dagster.store.connection import Store
from decisionbox_dagster.store.vectors import Item

SPACE = "sources"
MAX_SOURCES = 200
_LONGEST_NAME = 200


def add_source(
    services: Installation, project: Project, filename: str, content: bytes
) -> KnowledgeSource:
    """A source of the same name is replaced, once the new one is stored whole."""
    store = services.store
    # Some clients send the whole path.
    name = " ".join(PureWindowsPath(filename).name.split())[-_LONGEST_NAME:]
    known = store.sources.of(project.id)
    replaced = [each for each in known if each.name == name]
    if len(known) - len(replaced) >= MAX_SOURCES:
        raise UserError(f"A project may have {MAX_SOURCES} knowledge sources.")
    texts = passages(name, content)
    source = KnowledgeSource(
        project_id=project.id, name=name, size_bytes=len(content), chunk_count=len(texts)
    )
    payload = {"source_id": source.id, "name": name}
    items = [Item(id, text, payload) for id, text in zip(source.chunk_ids, texts, strict=True)]
    try:
        store.vectors.put(project.id, SPACE, project_embedder(services, project), items)
        store.sources.add(source)
    except BaseException:
        store.vectors.remove(project.id, SPACE, source.chunk_ids)
        raise
    for each in replaced:
        remove_source(store, each)
    return source


def find_source(store: Store, project: Project, id_or_name: str) -> KnowledgeSource:
    for source in store.sources.of(project.id):
        if id_or_name in (source.id, source.name):
            return source
    raise NotFound("The project has no such knowledge source.")


def remove_source(store: Store, source: KnowledgeSource) -> None:
    store.sources.delete(source)
    store.vectors.remove(source.project_id, SPACE, source.chunk_ids)


def source_passages(store: Store, source: KnowledgeSource) -> list[str]:
    texts = {item.id: item.text for item in store.vectors.items(source.project_id, SPACE)}
    return [texts[id] for id in source.chunk_ids if id in texts]


def search_sources(
    services: Installation, project: Project, query: str, limit: int, min_score: float | None = None
) -> list[Hit]:
    store = services.store
    # Passages whose upload was cut short belong to no source.
    listed = [source.id for source in store.sources.of(project.id)]
    if not listed:
        return []
    embedder = project_embedder(services, project)
    matches = store.vectors.search(
        project.id, SPACE, embedder, query, limit, min_score, {"source_id": listed}
    )
    return [
        Hit(id=m.id, type="source_chunk", score=m.score, description=m.text, **m.payload)
        for m in matches
    ]


def context_section(services: Installation, request: ContextRequest) -> str:
    """The context provider."""
    hits = search_sources(
        services, request.project, request.query, request.limit, request.min_score
    )
    quoted = [as_data(f"From {hit.name}:\n{hit.description}") for hit in hits]
    return "\n\n".join(["## From the business's own documents", *quoted]) if hits else ""
