{{- $part := list . "dashboard" }}
{{- $dashboard := .Values.dashboard }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "decisionbox.metadata" $part | nindent 2 }}
spec:
  # A reader's session, uploads and downloads live in one process.
  replicas: 1
  selector:
    matchLabels: {{- include "decisionbox.selector" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "decisionbox.selector" $part | nindent 8 }}
    spec:
      {{- include "decisionbox.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      volumes:
        - name: tmp
          emptyDir: {}
        {{- with $dashboard.loginSecretName }}
        - name: login
          secret: {secretName: {{ quote . }}}
        {{- end }}
      containers:
        - name: dashboard
          {{- include "decisionbox.container" . | nindent 10 }}
          args: [python, -m, decisionbox_ui, --server.address, 0.0.0.0, --server.port, {{ quote $dashboard.port }}]
          env:
            - name: API_URL
              value: http://{{ include "decisionbox.name" . }}-api:{{ .Values.api.port }}
            - name: ALLOWED_HOSTS
              value: {{ .Values.settings.ALLOWED_HOSTS | default "" | quote }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $dashboard.loginSecretName }}
            - {name: login, mountPath: /home/decisionbox/.streamlit, readOnly: true}
            {{- end }}
          resources: {{ toJson $dashboard.resources }}
          {{- include "decisionbox.probes" (dict "httpGet" (dict "path" "/_stcore/health" "port" $dashboard.port)) | nindent 10 }}
---
{{ include "decisionbox.service" (append $part $dashboard.port) }}
