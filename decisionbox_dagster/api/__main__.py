"""Serves the API on API_HOST and PORT."""

import sys

import uvicorn

from decisionbox_dagster.api.app import create_app
from decisionbox_dagster.api.exposure import check_exposure
from decisionbox_dagster.discovery.failures import explain
from decisionbox_dagster.local.services import open_services, read_settings
from decisionbox_dagster.logs import structured_logs
from decisionbox_dagster.model.errors import UserError

_SECONDS_TO_FINISH = 5


def serve() -> None:
    settings = read_settings()
    check_exposure(settings, settings.api_host)
    structured_logs(settings, "api", also=("uvicorn",))
    with open_services() as services:
        uvicorn.run(
            create_app(services),
            host=settings.api_host,
            port=settings.port,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )


if __name__ == "__main__":
    try:
        serve()
    except UserError as error:
        sys.exit(f"Error: {explain(error)}")
