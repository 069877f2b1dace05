"""What a route asks for by annotating a parameter."""

from typing import Annotated

from fastapi import Depends, Query, Request

from decisionbox_dagster.api.errors import found
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.model.access import Identity
from decisionbox_dagster.model.discovery import Discovery
from decisionbox_dagster.model.project import Project
from decisionbox_dagster.model.run import DiscoveryRun
from decisionbox_dagster.store.connection import Store

MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=0, description="0 means the default. Above the cap, the cap.")]
Offset = Annotated[int, Query(ge=0, le=10**9)]


def page_size(limit: int, default: int, cap: int = MAX_PAGE) -> int:
    return min(limit or default, cap)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _store(request: Request) -> Store:
    return (await _services(request)).store


async def _caller(request: Request) -> Identity:
    caller: Identity = request.user
    return caller


TheServices = Annotated[Services, Depends(_services)]
TheStore = Annotated[Store, Depends(_store)]
Caller = Annotated[Identity, Depends(_caller)]


def _project(project_id: str, store: TheStore) -> Project:
    return found(store.projects.get(project_id), "project")


def _discovery(discovery_id: str, store: TheStore) -> Discovery:
    return found(store.discoveries.get(discovery_id), "discovery")


def _run(run_id: str, store: TheStore) -> DiscoveryRun:
    return found(store.runs.get(run_id), "run")


TheProject = Annotated[Project, Depends(_project)]
TheDiscovery = Annotated[Discovery, Depends(_discovery)]
TheRun = Annotated[DiscoveryRun, Depends(_run)]
