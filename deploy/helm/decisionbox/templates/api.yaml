{{- $part := list . "api" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "decisionbox.metadata" $part | nindent 2 }}
spec:
  replicas: {{ .Values.api.replicas }}
  selector:
    matchLabels: {{- include "decisionbox.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "decisionbox.selector" $part | nindent 8 }}
        {{- include "decisionbox.workerLabel" . | nindent 8 }}
      annotations: {{- include "decisionbox.checksum" . | nindent 8 }}
    spec:
      {{- include "decisionbox.workerPod" . | nindent 6 }}
      containers:
        - name: api
          {{- include "decisionbox.workerContainer" . | nindent 10 }}
          args: [python, -m, decisionbox_dagster.api]
          resources: {{ toJson .Values.api.resources }}
          {{- /* Not /health/ready: findings can be read, and runs asked for, while Dagster is down. */}}
          {{- include "decisionbox.probes" (dict "httpGet" (dict "path" "/health" "port" .Values.api.port)) | nindent 10 }}
---
{{ include "decisionbox.service" (append $part .Values.api.port) }}
