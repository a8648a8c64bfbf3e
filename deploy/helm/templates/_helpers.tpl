{{/* Short enough for a suffix. A Service's name must begin with a letter, and have no dot. */}}
{{- define "joulebook.name" -}}
{{- $release := .Release.Name | replace "." "-" -}}
{{- ternary $release (print "joulebook-" $release) (hasPrefix "joulebook" $release) | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "joulebook.host" -}}
{{ include "joulebook.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "joulebook.url" -}}
{{ if .Values.tls.secret }}https{{ else }}http{{ end }}://{{ include "joulebook.host" . }}:{{ int .Values.service.httpPort }}
{{- end }}

{{/* Takes the root and a component. No version, so that a new chart alone restarts no pod. */}}
{{- define "joulebook.labels" -}}
app.kubernetes.io/name: joulebook
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* An argument or a variable's value. Kubernetes would expand $(NAME) in it, and halve $$. */}}
{{- define "joulebook.text" -}}
{{ replace "$" "$$" . | toJson }}
{{- end }}

{{/* What both kinds of pod have. Takes the root and the values of serve or agent. */}}
{{- define "joulebook.pod" -}}
# Or a Service named joulebook would add variables that begin with JOULEBOOK_.
enableServiceLinks: false
automountServiceAccountToken: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with (last .).priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
nodeSelector: {{ toJson (last .).nodeSelector }}
tolerations: {{ toJson (last .).tolerations }}
{{- end }}

{{/* Takes the user's id. */}}
{{- define "joulebook.securityContext" -}}
runAsUser: {{ . }}
runAsGroup: 10001
runAsNonRoot: {{ ne . 0 }}
readOnlyRootFilesystem: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}
