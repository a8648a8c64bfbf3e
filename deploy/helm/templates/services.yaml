{{- $serve := include "joulebook.labels" (list . "serve") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "joulebook.name" . }}
  labels: {{- $serve | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- $serve | nindent 4 }}
  ports:
    - name: {{ if .Values.tls.secret }}https{{ else }}http{{ end }}
      port: {{ int .Values.service.httpPort }}
      targetPort: http
    {{- if .Values.sql.secret }}
    - {name: sql, port: {{ int .Values.service.sqlPort }}, targetPort: sql}
    {{- end }}
---
# /metrics has no login, so it is never on a load balancer.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "joulebook.name" . }}-metrics
  labels: {{- include "joulebook.labels" (list . "metrics") | nindent 4 }}
spec:
  selector: {{- $serve | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
