{{/* Takes the user's id. */}}
{{- define "decisionbox.unprivilegedPod" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "decisionbox.pod" -}}
{{ include "decisionbox.unprivilegedPod" 10001 }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
{{- end }}

{{- define "decisionbox.container" -}}
image: {{ include "decisionbox.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The API, the code server and each Job: one definition, so that they have the same settings and files. */}}
{{- define "decisionbox.workerContainer" -}}
{{ include "decisionbox.container" . }}
envFrom:
  - configMapRef: {name: {{ include "decisionbox.name" . }}-settings}
  - secretRef: {name: {{ include "decisionbox.secret" . }}}
env:
  - {{- include "decisionbox.fromSecret" (list . "DAGSTER_PG_PASSWORD" "POSTGRES_PASSWORD") | nindent 4 }}
  {{- if eq (.Values.settings.SECRET_PROVIDER | default "mongodb") "mongodb" }}
  - {{- include "decisionbox.fromSecret" (list . "SECRET_ENCRYPTION_KEY" "SECRET_ENCRYPTION_KEY") | nindent 4 }}
  {{- end }}
  {{- if .Values.mongodb.bundled }}
  - {{- include "decisionbox.fromSecret" (list . "MONGODB_PASSWORD" "MONGODB_PASSWORD") | nindent 4 }}
  - name: MONGODB_URI
    value: mongodb://decisionbox:$(MONGODB_PASSWORD)@{{ include "decisionbox.name" . }}-mongodb:27017
  {{- else }}
  - {{- include "decisionbox.fromSecret" (list . "MONGODB_URI" "MONGODB_URI") | nindent 4 }}
  {{- end }}
volumeMounts:
  - {name: home, mountPath: /var/lib/decisionbox}
  - {name: dagster, mountPath: /etc/decisionbox/dagster, readOnly: true}
  - {name: tmp, mountPath: /tmp}
{{- end }}

{{- define "decisionbox.workerPod" -}}
{{ include "decisionbox.pod" . }}
serviceAccountName: {{ include "decisionbox.name" . }}-worker
automountServiceAccountToken: false
volumes:
  - name: home
    persistentVolumeClaim:
      claimName: {{ .Values.home.existingClaim | default (printf "%s-home" (include "decisionbox.name" .)) }}
  - name: dagster
    configMap: {name: {{ include "decisionbox.name" . }}-dagster}
  - name: tmp
    emptyDir: {}
{{- if eq .Values.home.accessMode "ReadWriteOnce" }}
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels: {{- include "decisionbox.workerLabel" . | nindent 12 }}
{{- end }}
{{- end }}

{{- define "decisionbox.workerLabel" -}}
decisionbox/worker-of: {{ .Release.Name | quote }}
{{- end }}

{{/* Restarts a pod when its settings change. */}}
{{- define "decisionbox.checksum" -}}
checksum/configuration: {{ include (print .Template.BasePath "/configuration.yaml") . | sha256sum }}
{{- end }}

{{/* Takes the probe's action. */}}
{{- define "decisionbox.probes" -}}
startupProbe: {{ merge (dict "periodSeconds" 5 "timeoutSeconds" 10 "failureThreshold" 60) . | toJson }}
readinessProbe: {{ merge (dict "periodSeconds" 15 "timeoutSeconds" 10) . | toJson }}
livenessProbe: {{ merge (dict "periodSeconds" 30 "timeoutSeconds" 10 "failureThreshold" 5) . | toJson }}
{{- end }}
