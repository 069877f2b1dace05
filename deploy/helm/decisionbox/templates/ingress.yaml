{{- range $name := list "dashboard" "api" }}
{{- $port := (get $.Values $name).port }}
{{- with (get $.Values $name).ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "decisionbox.metadata" (list $ $name) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecretName }}}
  {{- end }}
  rules:
    - host: {{ required (printf "Set %s.ingress.host." $name) .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "decisionbox.name" $ }}-{{ $name }}
                port: {number: {{ $port }}}
{{- end }}
{{- end }}
{{- end }}
