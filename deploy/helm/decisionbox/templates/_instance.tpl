{{/* dagster.yaml */}}
{{- define "decisionbox.instance" -}}
{{- $name := include "decisionbox.name" . -}}
{{- $postgres := .Values.postgres -}}
telemetry: {enabled: false}
nux: {enabled: false}

storage:
  postgres:
    postgres_db:
      scheme: postgresql+psycopg2
      {{- if $postgres.bundled }}
      hostname: {{ $name }}-postgres
      port: 5432
      {{- else }}
      hostname: {{ required "Set postgres.host, or postgres.bundled." $postgres.host | quote }}
      port: {{ $postgres.port }}
      {{- end }}
      db_name: {{ $postgres.database | quote }}
      username: {{ $postgres.user | quote }}
      password: {env: DAGSTER_PG_PASSWORD}
      params: {{ toJson $postgres.params }}

local_artifact_storage:
  module: dagster.core.storage.root
  class: LocalArtifactStorage
  config: {base_dir: /tmp/dagster}

compute_logs:
  {{- if .Values.runs.logBucket }}
  module: dagster_gcp.gcs.compute_log_manager
  class: GCSComputeLogManager
  config: {bucket: {{ .Values.runs.logBucket | quote }}, upload_interval: 30}
  {{- else }}
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
  {{- end }}

run_coordinator:
  module: dagster.core.run_coordinator
  class: QueuedRunCoordinator
  config:
    max_concurrent_runs: {{ .Values.runs.maxConcurrent }}
    dequeue_interval_seconds: 1
    dequeue_use_threads: true
    tag_concurrency_limits:
      - {key: decisionbox/project, value: {applyLimitPerUniqueValue: true}, limit: 1}

# Notices a Job that has died or never started. Our own sensor then resumes its run.
run_monitoring:
  enabled: true
  start_timeout_seconds: {{ .Values.runs.startTimeoutSeconds }}
  cancel_timeout_seconds: 30
  poll_interval_seconds: 10

sensors: {use_threads: true, num_workers: 5}

retention:
  sensor:
    purge_after_days: {skipped: 1, success: 7, failure: 7}

run_launcher:
  module: dagster_k8s
  class: K8sRunLauncher
  config:
    job_namespace: {{ .Release.Namespace | quote }}
    job_image: {{ include "decisionbox.image" . | quote }}
    service_account_name: {{ $name }}-worker
    instance_config_map: {{ $name }}-dagster
    dagster_home: /etc/decisionbox/dagster
    fail_pod_on_run_failure: true
    # Otherwise a run's tags could choose its image, its account and its volumes.
    only_allow_user_defined_k8s_config_fields:
      container_config: {resources: true}
    only_allow_user_defined_env_vars: []
    run_k8s_config:
      job_spec_config:
        activeDeadlineSeconds: {{ mulf .Values.runs.timeoutHours 3600 | int }}
        ttlSecondsAfterFinished: {{ .Values.runs.keepFinishedSeconds | int }}
      pod_template_spec_metadata:
        labels: {{- include "decisionbox.workerLabel" . | nindent 10 }}
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      pod_spec_config:
        {{- include "decisionbox.workerPod" . | nindent 8 }}
        nodeSelector: {{ toJson .Values.runs.nodeSelector }}
        tolerations: {{ toJson .Values.runs.tolerations }}
      container_config:
        {{- include "decisionbox.workerContainer" . | nindent 8 }}
        resources: {{ toJson .Values.runs.resources }}
{{- end }}
