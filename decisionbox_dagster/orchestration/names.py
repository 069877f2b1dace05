"""The names by which Dagster knows our parts. Importing them does not import Dagster."""

from decisionbox_dagster.model.run import DiscoveryRun

DISCOVERY_JOB_NAME = "discovery"
RUNS_NAME = "discovery_runs"

PARTITION_TAG = "dagster/partition"
PROJECT_TAG = "decisionbox/project"
# Keeps a Dagster run that was queued for an earlier attempt from working on a later one.
ATTEMPT_TAG = "decisionbox/attempt"


def run_tags(run: DiscoveryRun) -> dict[str, str]:
    return {PROJECT_TAG: run.project_id, ATTEMPT_TAG: str(run.attempt)}
