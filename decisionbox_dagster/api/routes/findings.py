"""Insights and recommendations, a page at a time."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

from fastapi import Query
from pydantic import BaseModel, Field

from decisionbox_dagster.api.dependencies import (
    MAX_PAGE,
    Caller,
    Limit,
    Offset,
    TheHead,
    TheProject,
    TheStore,
    page_size,
)
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.errors import found
from decisionbox_dagster.api.public import (
    ListedInsight,
    ListedRecommendation,
    listed_insight,
    listed_recommendation,
)
from decisionbox_dagster.api.routing import api_router
from decisionbox_dagster.model.bookmarks import Owner
from decisionbox_dagster.model.claim import Kind
from decisionbox_dagster.model.feedback import Rating
from decisionbox_dagster.model.history import HistoryStatus
from decisionbox_dagster.model.insight import Severity, Verdict
from decisionbox_dagster.model.listed import Group, Outline

router = api_router("Findings")

_FACETS = ("severity", "area", "verdict", "history", "kind")
_ORDERS: dict[str, Callable[[Outline], Any]] = {
    "rank": lambda each: each.rank,
    "severity": lambda each: get_args(Severity).index(each.severity),
    "affected": lambda each: -each.affected_count,
    "name": lambda each: each.name.casefold(),
}


class FindingFilter(BaseModel):
    group: Literal[Group, "all"] = "findings"
    severity: list[Severity] = []
    area: list[str] = []
    verdict: list[Verdict] = []
    history: list[HistoryStatus] = []
    kind: list[Kind] = []
    id: list[str] = Field(default=[], max_length=MAX_PAGE)
    read: bool | None = None
    q: str = Field(default="", max_length=500, description="Words in the name or description.")
    sort: Literal["rank", "severity", "affected", "name"] = "rank"
    limit: int = Field(default=50, ge=0)
    offset: int = Field(default=0, ge=0)

    def narrow(self, outlines: list[Outline]) -> list[Outline]:
        """By all but `group` and `read`. A filter that is not set costs nothing."""
        for name in (*_FACETS, "id"):
            if wanted := set(getattr(self, name)):
                outlines = [each for each in outlines if getattr(each, name) in wanted]
        for word in self.q.casefold().split():
            outlines = [e for e in outlines if word in f"{e.name} {e.description}".casefold()]
        return outlines


class Finding(ListedInsight):
    # By the caller.
    read: bool
    rating: Rating | None = None


class FindingPage(BaseModel):
    # How many pass the filters.
    total: int
    items: list[Finding]
    # For `group` and each facet, how many have each value. The facets count within the group.
    counts: dict[str, dict[str, int]]


@router.get("/discoveries/{discovery_id}/findings")
def list_findings(
    head: TheHead, wanted: Annotated[FindingFilter, Query()], store: TheStore, caller: Caller
) -> Data[FindingPage]:
    """A discovery's insights: filtered, sorted and paged. A repeated filter means any of them."""
    outlines = store.listings.outlines(head.id)
    group = [each for each in outlines if wanted.group in ("all", each.group)]
    counts = {"group": dict(Counter(str(each.group) for each in outlines))}
    for facet in _FACETS:
        counts[facet] = dict(Counter(filter(None, (getattr(each, facet) for each in group))))

    owner = Owner(project_id=head.project_id, user_id=caller.sub)
    kept = wanted.narrow(group)
    read = store.read_marks.among(owner, [each.id for each in kept])
    kept = [each for each in kept if wanted.read in (None, each.id in read)]
    kept.sort(key=_ORDERS[wanted.sort])
    ids = [each.id for each in kept[wanted.offset :][: page_size(wanted.limit, 50)]]
    ratings = {
        feedback.target_id: feedback.rating
        for feedback in store.feedback.of_discovery(head.id)
        if feedback.target_type == "insight"
    }
    items = {
        insight.id: Finding.of(
            insight,
            **vars(place),
            read=insight.id in read,
            rating=ratings.get(insight.id) or ratings.get(str(place.rank - 1)),
        )
        for insight, place in store.listings.insights(head.project_id, MAX_PAGE, ids=ids)
    }
    page = [items[each] for each in ids if each in items]
    return Data(FindingPage(total=len(kept), items=page, counts=counts))


@router.get("/discoveries/{discovery_id}/recommendations")
def list_discovery_recommendations(
    head: TheHead, store: TheStore, insight_id: str = "", limit: Limit = 50, offset: Offset = 0
) -> Data[list[ListedRecommendation]]:
    """In the discovery's order. With `insight_id`, those that rest on that finding."""
    rows = store.listings.recommendations_of(head.id, page_size(limit, 50), offset, insight_id)
    return Data([listed_recommendation(*row) for row in rows])


@router.get("/projects/{project_id}/insights")
def list_insights(
    project: TheProject, store: TheStore, limit: Limit = 50, offset: Offset = 0
) -> Data[list[ListedInsight]]:
    """Of every discovery, the newest first."""
    rows = store.listings.insights(project.id, page_size(limit, 50), offset)
    return Data([listed_insight(*row) for row in rows])


@router.get("/projects/{project_id}/insights/{insight_id}")
def get_insight(insight_id: str, project: TheProject, store: TheStore) -> Data[ListedInsight]:
    rows = store.listings.insights(project.id, 1, ids=[insight_id])
    return Data(listed_insight(*found(next(iter(rows), None), "insight")))


@router.get("/projects/{project_id}/recommendations")
def list_recommendations(
    project: TheProject, store: TheStore, limit: Limit = 50, offset: Offset = 0
) -> Data[list[ListedRecommendation]]:
    """Of every discovery, the newest first."""
    rows = store.listings.recommendations(project.id, page_size(limit, 50), offset)
    return Data([listed_recommendation(*row) for row in rows])


@router.get("/projects/{project_id}/recommendations/{recommendation_id}")
def get_recommendation(
    recommendation_id: str, project: TheProject, store: TheStore
) -> Data[ListedRecommendation]:
    rows = store.listings.recommendations(project.id, 1, ids=[recommendation_id])
    return Data(listed_recommendation(*found(next(iter(rows), None), "recommendation")))
