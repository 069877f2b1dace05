"""A run is one key of this partition set: its id."""

import dagster as dg

RUNS_NAME = "discovery_runs"
RUNS = dg.DynamicPartitionsDefinition(name=RUNS_NAME)

PROJECT_TAG = "decisionbox/project"
# Keeps a Dagster run that was queued for an earlier attempt from working on a later one.
ATTEMPT_TAG = "decisionbox/attempt"
