"""The service's logs: one JSON object a line on stderr, with the ids of the run and project."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import structlog
from structlog.typing import EventDict

from decisionbox_dagster.settings import Settings

_OURS = ("decisionbox_dagster", "decisionbox_providers")

# A worker has one run, and its threads inherit no context variable.
_of_process: dict[str, str] = {}

# `with log_ids(run_id=..., project_id=...)` marks the lines of this thread or task.
log_ids = structlog.contextvars.bound_contextvars


@contextmanager
def process_ids(**ids: str) -> Iterator[None]:
    """Marks the lines of every thread."""
    _of_process.update(ids)
    try:
        yield
    finally:
        for name in ids:
            _of_process.pop(name, None)


def structured_logs(settings: Settings, role: str, also: tuple[str, ...] = ()) -> None:
    """Of our packages, and of the loggers in `also`. Other libraries' may hold credentials."""

    def add_ids(_logger: object, _level: str, line: EventDict) -> EventDict:
        # uvicorn sends each message a second time, with colours.
        line.pop("color_message", None)
        return {"service": settings.service_name or f"decisionbox-{role}", **_of_process, **line}

    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper(fmt="iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.contextvars.merge_contextvars,
                add_ids,
                structlog.processors.format_exc_info,
                structlog.processors.EventRenamer("message"),
            ],
            processor=structlog.processors.JSONRenderer(),
        )
    )
    logging.lastResort = logging.NullHandler()
    for name in (*_OURS, *also):
        logger = logging.getLogger(name)
        logger.propagate = False
        logger.handlers = [handler]
        logger.setLevel(settings.log_level.upper())
