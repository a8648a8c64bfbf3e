{{- $name := include "joulebook.name" . }}
{{- $labels := include "joulebook.labels" (list . "serve") }}
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  # A warehouse has one writer, so the old pod ends before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{ merge (fromYaml $labels) .serve.podLabels | toJson }}
      annotations: {{ toJson .serve.podAnnotations }}
    spec:
      {{- include "joulebook.pod" (list $ .serve) | nindent 6 }}
      {{- with .serve.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- with .serve.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      terminationGracePeriodSeconds: 60
      securityContext: {fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: serve
          image: {{ print .image.repository ":" $tag | quote }}
          imagePullPolicy: {{ .image.pullPolicy }}
          args:
            - serve
            - {{ include "joulebook.text" (print "--warehouse=" (.s3.warehouse | default "/var/lib/joulebook/warehouse")) }}
            - --parallelism={{ int .serve.parallelism }}
            # The embedded broker has no login, so it must stay inside the pod.
            - --listen=127.0.0.1
            - --metrics-listen=0.0.0.0
            - --metrics-port=9464
            - --http-listen=0.0.0.0
            - --http-port=8464
            - --tokens=/etc/joulebook/tokens/tokens.txt
            - --sql-port=5464
            {{- if .sql.secret }}
            - --sql-listen=0.0.0.0
            - --sql-password-file=/etc/joulebook/sql/password
            {{- end }}
            {{- if .tls.secret }}
            - --http-tls-cert=/etc/joulebook/tls/tls.crt
            - --http-tls-key=/etc/joulebook/tls/tls.key
            - --sql-tls-cert=/etc/joulebook/tls/tls.crt
            - --sql-tls-key=/etc/joulebook/tls/tls.key
            {{- end }}
            {{- range $option, $value := dict "kafka" .kafka.servers "topic" .kafka.topic "flink" .flink.address }}
            {{- if $value }}
            - {{ include "joulebook.text" (print "--" $option "=" $value) }}
            {{- end }}
            {{- end }}
            {{- if .kafka.secret }}
            - --kafka-config=/etc/joulebook/kafka/client.properties
            {{- end }}
            {{- range .serve.extraArgs }}
            - {{ include "joulebook.text" . }}
            {{- end }}
          env:
            - {name: HOME, value: /tmp}
            - {name: XDG_CACHE_HOME, value: /tmp/cache}
            # With a warehouse on S3, the embedded broker's log is here.
            - {name: XDG_STATE_HOME, value: /var/lib/joulebook/state}
            - {name: JOULEBOOK_JAVA_OPTS, value: {{ include "joulebook.text" .serve.javaOptions }}}
            {{- if .s3.warehouse }}
            - {name: JOULEBOOK_CACHE_MB, value: {{ int .s3.cacheMb | quote }}}
            - {name: AWS_REGION, value: {{ include "joulebook.text" .s3.region }}}
            {{- end }}
            {{- with .s3.endpoint }}
            - {name: AWS_ENDPOINT_URL_S3, value: {{ include "joulebook.text" . }}}
            {{- end }}
            {{- if .s3.secret }}
            - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
            {{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ quote $.Values.s3.secret }}, key: {{ . }}}
            {{- end }}
            {{- end }}
            {{- range .serve.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8464}
            - {name: metrics, containerPort: 9464}
            {{- if .sql.secret }}
            - {name: sql, containerPort: 5464}
            {{- end }}
          # None asks /health: a restart does not bring Kafka or S3 back, and queries go on without Kafka.
          startupProbe:
            httpGet: {path: /alive, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /alive, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{ toJson .serve.resources }}
          securityContext: {{- include "joulebook.securityContext" 10001 | nindent 12 }}
          {{- $secrets := dict "tokens" .tokens.secret "sql" .sql.secret "tls" .tls.secret "kafka" .kafka.secret }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/joulebook}
            - {name: tmp, mountPath: /tmp}
            {{- range $volume, $secret := $secrets }}
            {{- if $secret }}
            - {name: {{ $volume }}, mountPath: /etc/joulebook/{{ $volume }}, readOnly: true}
            {{- end }}
            {{- end }}
            {{- range .serve.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: data
          {{- if .persistence.enabled }}
          persistentVolumeClaim: {claimName: {{ .persistence.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- range $volume, $secret := $secrets }}
        {{- if $secret }}
        - name: {{ $volume }}
          secret: {secretName: {{ quote $secret }}}
        {{- end }}
        {{- end }}
        {{- range .serve.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
