"""How far the indexing of a project has come."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now

IndexPhase = Literal["listing_tables", "schema_discovery", "describing_tables", "embedding"]


class IndexLine(BaseModel):
    """One line of the indexing log. A project's last line is its progress."""

    id: str = Field(default_factory=new_id)
    project_id: str
    # Of the discovery run, or of the Dagster run that only indexed.
    run_id: str
    line: str
    phase: IndexPhase
    tables_total: int = 0
    tables_done: int = 0
    started_at: datetime
    created_at: datetime = Field(default_factory=now)
