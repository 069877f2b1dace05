"""What workspace.yaml loads. Loading it connects to nothing and needs no key."""

from contextlib import AbstractContextManager

from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.local.services import open_services, read_settings
from decisionbox_dagster.logs import structured_logs
from decisionbox_dagster.orchestration.service import service_definitions


def _open_services() -> AbstractContextManager[Services]:
    structured_logs(read_settings(), "dagster")
    return open_services()


defs = service_definitions(_open_services)
