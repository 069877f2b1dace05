"""What a reader thought of a finding, an action or a step."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from decisionbox_dagster.model.ids import new_id, now

TargetType = Literal["insight", "recommendation", "exploration_step"]
Rating = Literal["like", "dislike"]


class Feedback(BaseModel):
    id: str = Field(default_factory=new_id)
    project_id: str
    discovery_id: str
    target_type: TargetType
    # An id, an index into the discovery's list, or a step's number.
    target_id: str
    rating: Rating
    comment: str | None = Field(default=None, max_length=4000)
    created_at: datetime = Field(default_factory=now)
