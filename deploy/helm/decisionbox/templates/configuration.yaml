{{- $name := include "decisionbox.name" . }}
{{- $settings := dict
  "API_HOST" "0.0.0.0"
  "PORT" .Values.api.port
  "DAGSTER_HOME" "/etc/decisionbox/dagster"
  "DAGSTER_URL" (printf "http://%s-dagster:%v" $name .Values.dagster.port)
  "DAGSTER_PUBLIC_URL" (printf "http://127.0.0.1:%v" .Values.dagster.port) }}
{{- if .Values.qdrant.bundled }}
{{- $_ := set $settings "QDRANT_URL" (printf "%s-qdrant:6334" $name) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "decisionbox.metadata" (list . "settings") | nindent 2 }}
data:
  {{- range $variable, $value := mergeOverwrite $settings .Values.settings }}
  {{- /* As JSON, a large number keeps its digits. */}}
  {{ $variable }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
---
{{- $instance := include "decisionbox.instance" . | fromYaml }}
{{- with $instance.Error }}{{ fail . }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "decisionbox.metadata" (list . "dagster") | nindent 2 }}
data:
  dagster.yaml: | {{- mergeOverwrite $instance .Values.dagster.instance | toYaml | nindent 4 }}
  workspace.yaml: |
    load_from:
      - grpc_server: {host: {{ $name }}-code, port: {{ .Values.code.port }}, location_name: decisionbox}
