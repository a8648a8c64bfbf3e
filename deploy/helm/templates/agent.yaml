{{- if .Values.agent.enabled }}
{{- $name := print (include "joulebook.name" .) "-agent" }}
{{- $labels := include "joulebook.labels" (list . "agent") }}
{{- $ca := and .Values.tls.secret .Values.tls.caKey }}
{{- with .Values.agent }}
{{- $everywhere := list }}
{{- if .nvml }}{{ $everywhere = append $everywhere (dict "type" "nvml") }}{{ end }}
{{- if .rapl }}{{ $everywhere = append $everywhere (dict "type" "rapl" "path" "/node/sys/class/powercap") }}{{ end }}
{{- /* A file for each node: if every agent read one PDU's outlet, each host would be charged for it. */}}
{{- $files := dict }}
{{- range $node, $file := .nodes }}
  {{- $_ := set $files (print $node ".yaml") (toYaml (dict "meters" (concat $everywhere ($file.meters | default list)) "usage" ($file.usage | default list))) }}
{{- else }}
  {{- if $everywhere }}{{ $_ := set $files "meters.yaml" (toYaml (dict "meters" $everywhere)) }}{{ end }}
{{- end }}
{{- if $files }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
data: {{- toYaml $files | nindent 2 }}
---
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  updateStrategy: {type: {{ .updateStrategy }}}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (fromYaml $labels) .podLabels | toJson }}
      # The agent reads its meters file only at its start.
      annotations: {{ merge (dict "checksum/meters" (toJson $files | sha256sum)) .podAnnotations | toJson }}
    spec:
      {{- include "joulebook.pod" (list $ .) | nindent 6 }}
      {{- with .runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      {{- with .nodes }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {{- range keys . | sortAlpha }}
              - matchFields: [{key: metadata.name, operator: In, values: [{{ quote . }}]}]
              {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: {{ print (.image.repository | default $.Values.image.repository) ":" (coalesce .image.tag $.Values.image.tag $.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - collect
            - --server={{ include "joulebook.url" $ }}
            {{- if $ca }}
            - --server-ca=/etc/joulebook/tls/ca.crt
            {{- end }}
            - --host=$(NODE_NAME)
            - --spool=/var/lib/joulebook-collect
            {{- $address := ternary "[$(NODE_IP)]" "$(NODE_IP)" .ipv6 }}
            {{- with .dcgmPort }}
            - --dcgm=http://{{ $address }}:{{ int . }}/metrics
            {{- end }}
            {{- with .amdPort }}
            - --amd=http://{{ $address }}:{{ int . }}/metrics
            {{- end }}
            {{- if $files }}
            - --meters=/etc/joulebook/meters/{{ if .nodes }}$(NODE_NAME){{ else }}meters{{ end }}.yaml
            {{- end }}
            {{- range .extraArgs }}
            - {{ include "joulebook.text" . }}
            {{- end }}
          env:
            - {name: HOME, value: /tmp}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: NODE_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            - name: JOULEBOOK_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .secret }}, key: token}
            {{- if .nvml }}
            # Shows the pod every GPU, and takes none from the node's workloads.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- end }}
            {{- range .extraEnv }}
            - {{ toJson . }}
            {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .resources }}
          securityContext: {{- include "joulebook.securityContext" (ternary 0 10001 .rapl) | nindent 12 }}
          volumeMounts:
            - {name: spool, mountPath: /var/lib/joulebook-collect}
            - {name: tmp, mountPath: /tmp}
            {{- if $ca }}
            - {name: tls, mountPath: /etc/joulebook/tls, readOnly: true}
            {{- end }}
            {{- if $files }}
            - {name: meters, mountPath: /etc/joulebook/meters, readOnly: true}
            {{- end }}
            {{- if .metersSecret }}
            - {name: meter-secrets, mountPath: /etc/joulebook/meter-secrets, readOnly: true}
            {{- end }}
            {{- if .rapl }}
            - {name: sys, mountPath: /node/sys, readOnly: true}
            {{- end }}
      volumes:
        - name: spool
          {{- with .spoolHostPath }}
          hostPath: {path: {{ toJson . }}, type: Directory}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- if $ca }}
        # Only the authority: the server's key stays out of the agents' pods.
        - name: tls
          secret:
            secretName: {{ quote $.Values.tls.secret }}
            items: [{key: {{ quote $ca }}, path: ca.crt}]
        {{- end }}
        {{- if $files }}
        - name: meters
          configMap: {name: {{ $name }}}
        {{- end }}
        {{- with .metersSecret }}
        - name: meter-secrets
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if .rapl }}
        - name: sys
          hostPath: {path: /sys, type: Directory}
        {{- end }}
{{- end }}
{{- end }}
