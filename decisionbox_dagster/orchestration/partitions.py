"""A run is one key of this partition set: its id."""

import dagster as dg

from decisionbox_dagster.orchestration.names import RUNS_NAME

RUNS = dg.DynamicPartitionsDefinition(name=RUNS_NAME)
