"""Before any route: who is asking."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from decisionbox_dagster.api.errors import ApiError
from decisionbox_dagster.model.access import Identity

ANONYMOUS = Identity(sub="anonymous", roles=["admin"])


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            request = HTTPConnection(scope)
            services = request.app.state.services
            scope["user"] = ANONYMOUS
            if services.settings.auth_enabled:
                token = request.headers.get("authorization", "").removeprefix("Bearer ")
                key = await run_in_threadpool(services.store.api_keys.of_token, token)
                if key is None:
                    raise ApiError(401, "Send an API key as `Authorization: Bearer KEY`.")
                scope["user"] = Identity(sub=f"key:{key.id}", roles=[key.role])
        await self.app(scope, receive, send)
