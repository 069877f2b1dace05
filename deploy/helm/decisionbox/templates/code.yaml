{{- $part := list . "code" }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "decisionbox.metadata" $part | nindent 2 }}
spec:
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
        - name: code
          {{- include "decisionbox.workerContainer" . | nindent 10 }}
          args:
            [dagster, api, grpc, --host, 0.0.0.0, --port, {{ quote .Values.code.port }}, --log-format, json,
             --module-name, decisionbox_dagster.definitions, --attribute, defs]
          resources: {{ toJson .Values.code.resources }}
          {{- include "decisionbox.probes" (dict "grpc" (dict "port" .Values.code.port "service" "DagsterApi")) | nindent 10 }}
---
{{ include "decisionbox.service" (append $part .Values.code.port) }}
