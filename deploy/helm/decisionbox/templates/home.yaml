{{- if not .Values.home.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "decisionbox.metadata" (list . "home") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.home.accessMode }}]
  {{- with .Values.home.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.home.size }}}
{{- end }}
