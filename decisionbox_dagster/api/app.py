"""The application: `uvicorn --factory decisionbox_dagster.api.app:create_app`."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from decisionbox_dagster.api.errors import handle_errors
from decisionbox_dagster.api.gate import Gate
from decisionbox_dagster.api.outermost import Outermost
from decisionbox_dagster.api.routers import ROUTERS
from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.local.services import open_services

MAX_BODY_BYTES = 2_000_000


def create_app(services: Services | None = None) -> FastAPI:
    """Without `services`, it opens its own when it starts."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as stack:
            app.state.services = services or stack.enter_context(open_services())
            yield

    app = FastAPI(
        title="DecisionBox",
        version=version("decisionbox-dagster"),
        lifespan=lifespan,
        middleware=[
            Middleware(Outermost),
            Middleware(Gate),
            Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES),
        ],
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    handle_errors(app)
    for router in ROUTERS:
        app.include_router(router)
    return app
