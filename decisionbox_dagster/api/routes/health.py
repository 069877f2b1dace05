"""What anyone may ask: whether the service is well, and how to sign in."""

import time
from functools import lru_cache
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel

from decisionbox_dagster.api.dependencies import TheQueue, TheServices
from decisionbox_dagster.api.envelope import Data
from decisionbox_dagster.api.routing import PREFIX, open_router
from decisionbox_dagster.orchestration.queue import Queue

router = open_router("Health")

_SECONDS = 2


class Alive(BaseModel):
    status: Literal["ok"]


class PartHealth(BaseModel):
    status: Literal["ok", "error"]
    error: str | None = None


class Readiness(BaseModel):
    status: Literal["ok", "degraded"]
    services: dict[str, PartHealth]


class SignIn(BaseModel):
    enabled: bool
    oidc_issuer: str | None = None


_READY: dict[str, Any] = {
    "response_model_exclude_none": True,
    "responses": {503: {"model": Readiness}},
}


@router.get("/health")
async def get_liveness() -> Alive:
    return Alive(status="ok")


@router.get("/health/ready", name="get_readiness", **_READY)
@router.get(f"{PREFIX}/health", **_READY)
def get_health(services: TheServices, queue: TheQueue, response: Response) -> Readiness:
    problems = {"mongodb": None if services.store.answers(_SECONDS) else "It does not answer."}
    if services.settings.dagster_url:
        problems["dagster"] = _dagster_problem(queue, int(time.monotonic() / _SECONDS))
    parts = {
        name: PartHealth(status="error" if problem else "ok", error=problem)
        for name, problem in problems.items()
    }
    if any(problems.values()):
        response.status_code = 503
        return Readiness(status="degraded", services=parts)
    return Readiness(status="ok", services=parts)


@router.get(f"{PREFIX}/auth", response_model_exclude_none=True)
async def get_sign_in(services: TheServices) -> Data[SignIn]:
    settings = services.settings
    return Data(SignIn(enabled=settings.auth_enabled, oidc_issuer=settings.oidc_issuer))


@lru_cache(maxsize=1)
def _dagster_problem(queue: Queue, period: int) -> str | None:
    """Asked once in a period, however many probe."""
    return queue.problem()
