"""What a route asks for by annotating a parameter."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator, AwareDatetime, BeforeValidator

from decisionbox_dagster.api.errors import found
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.model.access import Identity
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun
from decisionbox_dagster.orchestration.queue import Queue
from decisionbox_dagster.store.connection import Store

MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=0, description="0 means the default. Above the cap, the cap.")]
Offset = Annotated[int, Query(ge=0, le=10**9)]


def _in_utc(moment: datetime | None) -> datetime | None:
    try:
        return moment and moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("is outside the years 1 to 9999") from None


Since = Annotated[
    AwareDatetime | None,
    BeforeValidator(lambda text: text or None),
    AfterValidator(_in_utc),
    Query(description="Only rows made after this time."),
]


def page_size(limit: int, default: int, cap: int = MAX_PAGE) -> int:
    return min(limit or default, cap)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _store(request: Request) -> Store:
    return (await _services(request)).store


async def _queue(request: Request) -> Queue:
    queue: Queue = request.app.state.queue
    return queue


async def _caller(request: Request) -> Identity:
    caller: Identity = request.user
    return caller


TheServices = Annotated[Services, Depends(_services)]
TheStore = Annotated[Store, Depends(_store)]
TheQueue = Annotated[Queue, Depends(_queue)]
Caller = Annotated[Identity, Depends(_caller)]


def _project(project_id: str, store: TheStore) -> Project:
    return found(store.projects.get(project_id), "project")


def _discovery(discovery_id: str, store: TheStore) -> Discovery:
    return found(store.discoveries.get(discovery_id), "discovery")


def _head(discovery_id: str, store: TheStore) -> Discovery:
    return found(store.listings.head(discovery_id), "discovery")


def _run(run_id: str, store: TheStore, request: Request) -> DiscoveryRun:
    run = found(store.runs.get(run_id), "run")
    # For the request's line in the log.
    request.state.project_id = run.project_id
    return run


TheProject = Annotated[Project, Depends(_project)]
TheDiscovery = Annotated[Discovery, Depends(_discovery)]
# Without its insights and recommendations.
TheHead = Annotated[Discovery, Depends(_head)]
TheRun = Annotated[DiscoveryRun, Depends(_run)]
