"""A document that tells the model about the business."""

from datetime import datetime

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now


class KnowledgeSource(BaseModel):
    id: str = Field(default_factory=new_id)
    project_id: str
    name: str
    size_bytes: int
    chunk_count: int
    created_at: datetime = Field(default_factory=now)

    @property
    def chunk_ids(self) -> list[str]:
        return [f"{self.id}-{number}" for number in range(self.chunk_count)]
