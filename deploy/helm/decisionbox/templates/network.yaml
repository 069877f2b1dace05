{{- if .Values.networkPolicy.enabled }}
{{- $workers := dict "podSelector" (dict "matchLabels" (include "decisionbox.workerLabel" . | fromYaml)) }}
{{- $pods := dict }}
{{- range list "api" "dagster" "dashboard" }}
{{- $_ := set $pods . (dict "podSelector" (dict "matchLabels" (include "decisionbox.selector" (list $ .) | fromYaml))) }}
{{- end }}
{{- /* Who may reach each part. An empty list is anyone. */}}
{{- $clients := dict
  "dashboard" list
  "api" (.Values.api.ingress.enabled | ternary list (prepend .Values.networkPolicy.apiClients $pods.dashboard))
  "dagster" (list $pods.api)
  "code" (list $pods.dagster)
  "mongodb" (list $workers)
  "qdrant" (list $workers)
  "postgres" (list $workers $pods.dagster) }}
{{- range $name, $from := $clients }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "decisionbox.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "decisionbox.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson $from }}
{{- end }}
---
# Nothing reaches a Job. The policies above add to this one for the API and the code server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "decisionbox.metadata" (list . "worker") | nindent 2 }}
spec:
  podSelector: {{ toJson $workers.podSelector }}
  policyTypes: [Ingress]
{{- end }}
