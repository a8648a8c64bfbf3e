{{- if .Values.grafana.enabled }}
{{- $name := include "joulebook.name" . }}
{{- $labels := include "joulebook.labels" (list . "grafana") | fromYaml }}
{{- $namespace := .Values.grafana.namespace | default .Release.Namespace }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard-{{ base $path | trimSuffix ".json" }}
  namespace: {{ quote $namespace }}
  labels: {{ merge (dict) $.Values.grafana.dashboardLabels $labels | toJson }}
data:
  joulebook-{{ base $path }}: {{ $.Files.Get $path | toJson }}
---
{{- else }}
{{- fail "the chart has no dashboards; its link to ../grafana/dashboards is broken, so copy it with `helm package` or `cp -rL`" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-datasource
  namespace: {{ quote $namespace }}
  labels: {{ merge (dict) .Values.grafana.datasourceLabels $labels | toJson }}
data:
  {{- $file := .Files.Get "datasource.yml" | fromYaml }}
  {{- $source := first $file.datasources }}
  {{- $_ := set $source "url" (print (include "joulebook.host" .) ":" (int .Values.service.sqlPort)) }}
  {{- $_ := set $source.jsonData "sslmode" (ternary "disable" "require" (empty .Values.tls.secret)) }}
  joulebook.yaml: | {{- toYaml $file | nindent 4 }}
{{- end }}
