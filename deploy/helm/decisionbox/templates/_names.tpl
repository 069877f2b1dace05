{{/* Short enough for a StatefulSet's labels, with any part's name after it. */}}
{{- define "decisionbox.name" -}}
{{- .Release.Name | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "decisionbox.image" -}}
{{- required "Set image.repository." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion | toString -}}
{{- end }}

{{- define "decisionbox.secret" -}}
{{- required "Set secretName to a Secret that you have made." .Values.secretName -}}
{{- end }}

{{/* These take (list $ PART). */}}
{{- define "decisionbox.selector" -}}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "decisionbox.metadata" -}}
name: {{ include "decisionbox.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  app.kubernetes.io/name: decisionbox
  app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
  {{- include "decisionbox.selector" . | nindent 2 }}
{{- end }}

{{/* Takes (list $ PART PORT). */}}
{{- define "decisionbox.service" -}}
{{- $part := slice . 0 2 -}}
apiVersion: v1
kind: Service
metadata: {{- include "decisionbox.metadata" $part | nindent 2 }}
spec:
  selector: {{- include "decisionbox.selector" $part | nindent 4 }}
  ports:
    - port: {{ last . }}
{{- end }}

{{/* Takes (list $ VARIABLE KEY). A pod does not start without that key of the Secret. */}}
{{- define "decisionbox.fromSecret" -}}
name: {{ index . 1 }}
valueFrom:
  secretKeyRef:
    name: {{ include "decisionbox.secret" (first .) }}
    key: {{ last . }}
{{- end }}
