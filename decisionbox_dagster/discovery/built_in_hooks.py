"""Our own hooks, registered as a plugin's are for as long as there are services to work with."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from decisionbox_dagster import hooks

if TYPE_CHECKING:
    from decisionbox_dagster.agent.models import Installation

KNOWLEDGE = "knowledge-sources"
NOTIFICATIONS = "notifications"

_lock = threading.Lock()
_open: list["Installation"] = []


@contextmanager
def built_in_hooks(services: "Installation") -> Iterator[None]:
    with _lock:
        if not _open:
            hooks.register_context_provider(KNOWLEDGE, _knowledge)
            hooks.register_run_completion(NOTIFICATIONS, _notify)
        _open.append(services)
    try:
        yield
    finally:
        with _lock:
            _open.remove(services)
            if not _open:
                hooks.CONTEXT_PROVIDERS.unregister(KNOWLEDGE)
                hooks.RUN_COMPLETION.unregister(NOTIFICATIONS)


# Most projects have no source and no channel, so their runs are spared these imports.
def _knowledge(request: hooks.ContextRequest) -> str:
    services = _open[0]
    if not services.store.sources.of(request.project.id):
        return ""
    from decisionbox_dagster.knowledge.sources import context_section

    return context_section(services, request)


def _notify(run: hooks.RunCompletion) -> None:
    services = _open[0]
    if services.store.channels.of(run.project_id):
        from decisionbox_dagster.reports.notify.channels import Notifier

        Notifier(services).run_ended(run)
