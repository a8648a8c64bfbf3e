{{- if .Values.serviceMonitor.enabled }}
{{- $metrics := include "joulebook.labels" (list . "metrics") }}
{{- $labels := merge (dict) .Values.serviceMonitor.labels (fromYaml $metrics) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "joulebook.name" . }}
  labels: {{ toJson $labels }}
spec:
  # The alerts expect job="joulebook".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- $metrics | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics, interval: {{ .Values.serviceMonitor.interval }}}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "joulebook.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "alerts.yml" | nindent 2 }}
{{- end }}
