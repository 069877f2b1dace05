"""Knowledge sources. Their passages are kept with their vectors."""

from decisionbox_dagster.model.source import KnowledgeSource
from decisionbox_dagster.store.documents import Database, from_document, to_document


class Sources:
    def __init__(self, database: Database) -> None:
        self._rows = database.knowledge_sources

    def add(self, source: KnowledgeSource) -> None:
        self._rows.insert_one(to_document(source))

    def of(self, project_id: str) -> list[KnowledgeSource]:
        rows = self._rows.find({"project_id": project_id}).sort("_id")
        return [from_document(KnowledgeSource, row) for row in rows]

    def delete(self, source: KnowledgeSource) -> None:
        self._rows.delete_one({"_id": source.id})
