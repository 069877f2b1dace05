# The Dagster instance of the Compose deployment. Runs are processes of the service `code`.
storage:
  postgres:
    postgres_db:
      scheme: postgresql+psycopg2
      hostname: postgres
      port: 5432
      db_name: dagster
      username: dagster
      password: {env: DAGSTER_PG_PASSWORD}

local_artifact_storage:
  module: dagster.core.storage.root
  class: LocalArtifactStorage
  config:
    base_dir: /tmp/dagster

telemetry:
  enabled: false
nux:
  enabled: false

run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
  config:
    max_concurrent_runs: 4
    dequeue_interval_seconds: 1
    dequeue_use_threads: true
    # Indexing and a run of one project take turns.
    tag_concurrency_limits:
      - key: decisionbox/project
        value:
          applyLimitPerUniqueValue: true
        limit: 1

# Frees the place of a run whose worker was lost before it started, or while it was cancelled.
run_monitoring:
  enabled: true
  start_timeout_seconds: 180
  cancel_timeout_seconds: 30
  poll_interval_seconds: 10

# A slow hook or warehouse must not hold up the other sensors.
sensors:
  use_threads: true
  num_workers: 5

retention:
  sensor:
    purge_after_days:
      skipped: 1
      success: 7
      failure: 7

# What workers print goes to the log of `code`.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
