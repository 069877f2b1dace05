{{- define "decisionbox.dagsterContainer" -}}
{{ include "decisionbox.container" . }}
envFrom:
  - configMapRef: {name: {{ include "decisionbox.name" . }}-settings}
env:
  - {{- include "decisionbox.fromSecret" (list . "DAGSTER_PG_PASSWORD" "POSTGRES_PASSWORD") | nindent 4 }}
volumeMounts:
  - {name: dagster, mountPath: /etc/decisionbox/dagster, readOnly: true}
  - {name: tmp, mountPath: /tmp}
resources: {{ toJson .Values.dagster.resources }}
{{- end }}
{{- $part := list . "dagster" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "decisionbox.metadata" $part | nindent 2 }}
spec:
  # Two daemons would launch everything twice.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "decisionbox.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "decisionbox.selector" $part | nindent 8 }}
      annotations: {{- include "decisionbox.checksum" . | nindent 8 }}
    spec:
      {{- include "decisionbox.pod" . | nindent 6 }}
      serviceAccountName: {{ include "decisionbox.name" . }}-dagster
      volumes:
        - name: dagster
          configMap: {name: {{ include "decisionbox.name" . }}-dagster}
        - name: tmp
          emptyDir: {}
      initContainers:
        - name: migrate
          {{- include "decisionbox.dagsterContainer" . | nindent 10 }}
          args: [dagster, instance, migrate]
      containers:
        - name: daemon
          {{- include "decisionbox.dagsterContainer" . | nindent 10 }}
          args:
            [dagster-daemon, run, --workspace, /etc/decisionbox/dagster/workspace.yaml,
             --log-level, warning, --log-format, json]
          livenessProbe:
            exec: {command: [dagster-daemon, liveness-check]}
            initialDelaySeconds: 120
            periodSeconds: 120
            timeoutSeconds: 60
        - name: webserver
          {{- include "decisionbox.dagsterContainer" . | nindent 10 }}
          args:
            [python, -m, decisionbox_dagster.local.webserver, --host, 0.0.0.0,
             --port, {{ quote .Values.dagster.port }}, --log-format, json,
             --workspace, /etc/decisionbox/dagster/workspace.yaml]
          {{- /* It refuses a pod's address as its name. */}}
          {{- $host := list (dict "name" "Host" "value" "localhost") }}
          {{- include "decisionbox.probes" (dict "httpGet" (dict "path" "/server_info" "port" .Values.dagster.port "httpHeaders" $host)) | nindent 10 }}
---
{{ include "decisionbox.service" (append $part .Values.dagster.port) }}
