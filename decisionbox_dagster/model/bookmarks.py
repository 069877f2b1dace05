"""One user's lists and read marks in one project."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now

Markable = Literal["insight", "recommendation"]


class Owner(BaseModel):
    project_id: str
    user_id: str


class BookmarkList(Owner):
    id: str = Field(default_factory=new_id)
    name: str
    description: str | None = None
    color: str | None = None
    item_count: int = 0
    created_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)


class Bookmark(Owner):
    id: str = Field(default_factory=new_id)
    list_id: str
    discovery_id: str
    target_type: Markable
    target_id: str
    note: str | None = None
    created_at: datetime = Field(default_factory=now)


class ReadMark(Owner):
    id: str = Field(default_factory=new_id)
    target_type: Markable
    target_id: str
    read_at: datetime = Field(default_factory=now)
