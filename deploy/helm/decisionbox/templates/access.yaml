# May do nothing in Kubernetes. A cloud's identity is bound to it.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "decisionbox.metadata" (list . "worker") | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "decisionbox.metadata" (list . "dagster") | nindent 2 }}
  annotations: {{ toJson .Values.dagster.serviceAccount.annotations }}
---
# What K8sRunLauncher calls to start, watch and stop a Job, and to say why one failed.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "decisionbox.metadata" (list . "dagster") | nindent 2 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, list, delete]}
  - {apiGroups: [batch], resources: [jobs/status], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [list, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "decisionbox.metadata" (list . "dagster") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "decisionbox.name" . }}-dagster
subjects:
  - kind: ServiceAccount
    name: {{ include "decisionbox.name" . }}-dagster
    namespace: {{ .Release.Namespace | quote }}
