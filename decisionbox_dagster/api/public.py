"""Stored types as clients see them."""

from datetime import datetime
from typing import Annotated, Any, Self, TypeVar, cast

from pydantic import BaseModel, Field, PlainSerializer, field_serializer
from pydantic.json_schema import SkipJsonSchema

from decisionbox_dagster.discovery.timetable import next_times
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.errors import UserError
from decisionbox_dagster.model.insight import Insight
from decisionbox_dagster.model.listed import Place
from decisionbox_dagster.model.project import Project, Schedule
from decisionbox_dagster.model.recommendation import Recommendation

T = TypeVar("T")

# A field of the stored type that is neither sent nor documented.
Hidden = Annotated[T, SkipJsonSchema(), Field(exclude=True)]

PublicDiscovery = Annotated[Discovery, PlainSerializer(Discovery.public)]


class Public(BaseModel):
    @classmethod
    def of(cls, stored: BaseModel, **more: Any) -> Self:
        return cast(Self, cls.model_construct(**{**vars(stored), **more}))


class PublicInsight(Insight, Public):
    # In a claim and its evidence, null has a meaning.
    @field_serializer("claim", "evidence", when_used="unless-none")
    def _with_nulls(self, part: BaseModel) -> Any:
        return part.model_dump(mode="json")


class ListedInsight(Place, PublicInsight):
    pass


class ListedRecommendation(Place, Recommendation, Public):
    category: str
    recommendation_category: str


def listed_insight(insight: Insight, place: Place) -> ListedInsight:
    return ListedInsight.of(insight, **vars(place))


def listed_recommendation(action: Recommendation, place: Place) -> ListedRecommendation:
    return ListedRecommendation.of(action, recommendation_category=action.category, **vars(place))


class PublicSchedule(Schedule, Public):
    next_runs: list[datetime] = []


class PublicProject(Project, Public):
    schedule: PublicSchedule = PublicSchedule()
    source_key: Hidden[str | None] = None


def public_project(project: Project) -> PublicProject:
    try:
        due = next_times(project.schedule) if project.schedule.enabled else []
    except UserError:
        # Its zone is unknown on this machine. The project must stay readable, to be mended.
        due = []
    return PublicProject.of(project, schedule=PublicSchedule.of(project.schedule, next_runs=due))
