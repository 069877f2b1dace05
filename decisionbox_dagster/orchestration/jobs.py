"""The job of a run, and the definitions that it needs."""

import dagster as dg

from decisionbox_dagster.discovery.attempt import Listener
from decisionbox_dagster.orchestration.assets import ASSETS
from decisionbox_dagster.orchestration.names import DISCOVERY_JOB_NAME, OURS
from decisionbox_dagster.orchestration.resources import OpenServices, bind_resources

# In one process the assets share a connection and a heartbeat, and pay for imports once.
DISCOVERY_JOB = dg.define_asset_job(
    DISCOVERY_JOB_NAME,
    selection=ASSETS,
    executor_def=dg.in_process_executor,
    tags=OURS,
    description="Looks through one project's warehouse. The partition is the run's id.",
)


def discovery_definitions(
    open_services: OpenServices, listener: Listener | None = None
) -> dg.Definitions:
    return dg.Definitions(
        assets=ASSETS, jobs=[DISCOVERY_JOB], resources=bind_resources(open_services, listener)
    )
