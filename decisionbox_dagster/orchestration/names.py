"""The names by which Dagster knows our parts. Importing them does not import Dagster."""

from decisionbox_dagster.model.run import DiscoveryRun

DISCOVERY_JOB_NAME = "discovery"
REINDEX_JOB_NAME = "decisionbox_reindex"
PACK_JOB_NAME = "decisionbox_write_pack"
DISPATCH_SENSOR_NAME = "decisionbox_dispatch"
RUNS_NAME = "discovery_runs"

PARTITION_TAG = "dagster/partition"
PROJECT_TAG = "decisionbox/project"
# Keeps a Dagster run that was queued for an earlier attempt from working on a later one.
ATTEMPT_TAG = "decisionbox/attempt"
WORKER_TAG = "decisionbox/worker"
# When that worker last gave a sign of life, in seconds since 1970.
SEEN_TAG = "decisionbox/seen"
# When the indexing that a job is for was asked for.
ASKED_TAG = "decisionbox/asked"
# The project has been told how the job ended.
ANSWERED_TAG = "decisionbox/answered"
# On every job of ours. A team's own job may have the same name as one.
OURS = {"decisionbox/job": "true"}


def run_tags(run: DiscoveryRun) -> dict[str, str]:
    return {PROJECT_TAG: run.project_id, ATTEMPT_TAG: str(run.attempt)}
