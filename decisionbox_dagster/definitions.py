"""What workspace.yaml loads. Loading it connects to nothing and needs no key."""

from decisionbox_dagster.local.services import open_services
from decisionbox_dagster.orchestration.jobs import discovery_definitions

defs = discovery_definitions(open_services)
