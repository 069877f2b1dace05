"""Everything that Dagster runs for the service."""

import atexit
import threading
from contextlib import ExitStack

import dagster as dg

from decisionbox_dagster.discovery.services import Services
from decisionbox_dagster.orchestration import chores
from decisionbox_dagster.orchestration.jobs import discovery_definitions
from decisionbox_dagster.orchestration.resources import OpenServices
from decisionbox_dagster.orchestration.sensors import SENSORS

SWEEP_SCHEDULE = dg.ScheduleDefinition(
    name="decisionbox_nightly_sweep",
    job=chores.sweep,
    cron_schedule="17 3 * * *",
    execution_timezone="UTC",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)


def service_definitions(open_services: OpenServices) -> dg.Definitions:
    around_runs = dg.Definitions(
        jobs=chores.CHORES,
        sensors=SENSORS,
        schedules=[SWEEP_SCHEDULE],
        resources={"decisionbox_shared": _shared(open_services)},
    )
    return dg.Definitions.merge(discovery_definitions(open_services), around_runs)


def _shared(open_services: OpenServices) -> dg.ResourceDefinition:
    """Sensors tick every few seconds and side by side, so they keep one connection."""
    lock = threading.Lock()
    opened: list[Services] = []

    @dg.resource(description="The settings, MongoDB and the secret store, for the sensors.")
    def decisionbox_shared() -> Services:
        with lock:
            if not opened:
                stack = ExitStack()
                opened.append(stack.enter_context(open_services()))
                atexit.register(stack.close)
            return opened[0]

    return decisionbox_shared
