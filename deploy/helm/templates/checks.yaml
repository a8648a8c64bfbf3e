{{- /* Refuses values that cannot work together, or would lose data. It renders nothing. */ -}}
{{- with .Values }}
{{- if not .image.repository }}
  {{- fail "image.repository is empty; build the Dockerfile, push the image, and name its repository" }}
{{- else if or (regexMatch `[:@][^/]*$` .image.repository) (regexMatch `[:@][^/]*$` .agent.image.repository) }}
  {{- fail "an image's repository has a tag or a digest; move that to image.tag or agent.image.tag" }}
{{- else if not (regexMatch `^(s3://[^/]+(/.*)?)?$` .s3.warehouse) }}
  {{- fail "s3.warehouse is not an S3 address; give s3://BUCKET/PREFIX, or leave it empty for the volume" }}
{{- else if not (regexMatch `^(https?://\S+)?$` .s3.endpoint) }}
  {{- fail "s3.endpoint is not a URL; begin it with https:// or http://" }}
{{- else if not (regexMatch `^([^\s,]+:\d{1,5}(, ?[^\s,]+:\d{1,5})*)?$` .kafka.servers) }}
  {{- fail "kafka.servers is not HOST:PORT,HOST:PORT; with --set, write each comma as \\," }}
{{- else if not (regexMatch `^((http://)?[\w.-]+:\d{1,5}/?)?$` .flink.address) }}
  {{- fail "flink.address is not HOST:PORT; give the JobManager's REST address, such as flink-rest:8081" }}
{{- else if not .tokens.secret }}
  {{- fail "tokens.secret is empty; make tokens.txt with `joulebook token`, put it in a Secret, and name that" }}
{{- else if not (or .persistence.enabled .s3.warehouse) }}
  {{- fail "without a volume, the warehouse would be lost with the pod; set persistence.enabled, or s3.warehouse and kafka.servers" }}
{{- else if not (or .persistence.enabled .kafka.servers) }}
  {{- fail "without a volume, the embedded broker would lose acknowledged events with the pod; set persistence.enabled or kafka.servers" }}
{{- else if and .persistence.existingClaim (not .persistence.enabled) }}
  {{- fail "persistence.existingClaim goes with persistence.enabled" }}
{{- else if and .flink.address (not .kafka.servers) }}
  {{- fail "an existing Flink cannot reach the embedded broker; set kafka.servers too" }}
{{- else if and .flink.address (not .s3.warehouse) }}
  {{- fail "an existing Flink cannot reach serve's volume; set s3.warehouse too" }}
{{- else if and (or .kafka.topic .kafka.secret) (not .kafka.servers) }}
  {{- fail "kafka.topic and kafka.secret go with kafka.servers" }}
{{- else if and (or .s3.region .s3.endpoint .s3.secret) (not .s3.warehouse) }}
  {{- fail "s3.region, s3.endpoint and s3.secret go with s3.warehouse, such as s3://bucket/prefix" }}
{{- else if and .s3.warehouse (not .s3.region) }}
  {{- fail "s3.region is empty; give the bucket's region, or us-east-1 for most other stores than AWS" }}
{{- else if and .grafana.enabled (not .sql.secret) }}
  {{- fail "the dashboards read the SQL endpoint, which needs a password; set sql.secret" }}
{{- else if and .sql.secret (eq (int .service.httpPort) (int .service.sqlPort)) }}
  {{- fail "service.httpPort and service.sqlPort are the same; give each its own" }}
{{- end }}
{{- range .serve.extraArgs }}
  {{- with regexFind "^--(warehouse|kafka|kafka-config|topic|flink|parallelism|tokens|read-only|listen|(http|sql|metrics)-(listen|port))(=|$)" . }}
    {{- fail (printf "serve.extraArgs has %s, which the chart decides; remove it, and see values.yaml" (trimSuffix "=" .)) }}
  {{- end }}
{{- end }}
{{- end }}

{{- if .Values.agent.enabled }}
{{- with .Values.agent }}
{{- if not .secret }}
  {{- fail "agent.secret is empty; put a token with the role write in a Secret, under the key token, and name that" }}
{{- else if not (or .dcgmPort .amdPort .nvml .rapl .nodes) }}
  {{- fail "the agent has no meter; set agent.dcgmPort, amdPort, nvml, rapl or nodes" }}
{{- else if and .dcgmPort .nvml }}
  {{- fail "agent.dcgmPort and agent.nvml read the same GPUs; choose one" }}
{{- end }}
{{- range .extraArgs }}
  {{- with regexFind "^--(server|server-ca|warehouse|kafka|host|spool|meters|dcgm|amd|check|duration)(=|$)" . }}
    {{- fail (printf "agent.extraArgs has %s, which the chart decides; remove it, and see values.yaml" (trimSuffix "=" .)) }}
  {{- end }}
{{- end }}
{{- range $node, $file := .nodes }}
  {{- range $file.meters }}
    {{- if has .type (list "nvml" "rapl") }}
      {{- fail (printf "agent.nodes.%s lists %s, which needs more of the pod; set agent.%s instead" $node .type .type) }}
    {{- else if and (eq (toString .type) "ipmi") (not .address) }}
      {{- fail (printf "agent.nodes.%s lists ipmi with no address, but the pod has no /dev/ipmi0; use redfish, or give the BMC's address and an image with ipmitool" $node) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
