"""Services on the MongoDB that MONGODB_URI names, or else on this home's own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pydantic import ValidationError

from decisionbox_dagster.local.mongod import LocalMongod
from decisionbox_dagster.model.errors import UserError, first_problem
from decisionbox_dagster.settings import Settings

if TYPE_CHECKING:
    from decisionbox_dagster.discovery.services import Services


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        name, _, problem = first_problem(error).partition(":")
        raise UserError(f"{name.upper()}:{problem}") from None


@contextmanager
def mongodb(
    settings: Settings, on_download: Callable[[], None] | None = None
) -> Iterator[Callable[[], str]]:
    """Yields at once a function that waits for the URI, so that imports overlap the start."""
    if settings.mongodb_uri:
        yield settings.mongodb_uri.get_secret_value
        return
    server = LocalMongod(settings.decisionbox_home, on_download)
    with server:
        try:
            yield server.wait
        finally:
            server.release()
            server.wait_if_unused()


@contextmanager
def open_services() -> Iterator["Services"]:
    settings = read_settings()
    with mongodb(settings) as uri:
        from decisionbox_dagster.discovery.services import connect

        with connect(settings, uri()) as services:
            yield services
