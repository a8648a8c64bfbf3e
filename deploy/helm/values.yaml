# docs/kubernetes.md explains these. Each `secret` names a Secret that you make in the release's namespace.

image:
  # Required: where you pushed the Dockerfile's target `joulebook`.
  repository: ""
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets, for the agent's image too.
  pullSecrets: []

tokens:
  # Required. Its key tokens.txt is the file that `joulebook token` writes.
  secret: ""

sql:
  # With the key password. Without it, the SQL endpoint stays inside the pod.
  secret: ""

tls:
  # With the keys tls.crt and tls.key (PKCS #8), for the HTTP API and SQL.
  secret: ""
  # That Secret's key with the authority, for the agents. Empty if Java knows the authority.
  caKey: ca.crt

# The volume for the warehouse, unless that is on S3, and for the embedded broker's log.
persistence:
  enabled: true
  size: 50Gi
  # Empty for the cluster's default.
  storageClass: ""
  existingClaim: ""

s3:
  # s3://bucket/prefix. Empty keeps the warehouse on the volume.
  warehouse: ""
  region: ""
  # For another store than AWS.
  endpoint: ""
  # With the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Empty for a role: see serve.serviceAccountName.
  secret: ""
  cacheMb: 10000

kafka:
  # HOST:PORT,HOST:PORT. Empty for the embedded broker.
  servers: ""
  topic: ""
  # With the key client.properties. All its keys appear in /etc/joulebook/kafka/.
  secret: ""

flink:
  # HOST:PORT of a session cluster's REST API. Empty for the embedded Flink.
  address: ""

service:
  type: ClusterIP
  annotations: {}
  httpPort: 8464
  sqlPort: 5464

serve:
  parallelism: 2
  # The rest of the memory is for DuckDB, threads and buffers.
  javaOptions: -XX:MaxRAMPercentage=45
  # Further options, such as --silence=120.
  extraArgs: []
  # As in a container's env.
  extraEnv: []
  # As in a pod's volumes and a container's volumeMounts: a login plugin for Kafka, say.
  extraVolumes: []
  extraVolumeMounts: []
  # One that you have made, such as one with a role for S3.
  serviceAccountName: ""
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  affinity: {}
  nodeSelector: {}
  tolerations: []

agent:
  enabled: false
  image:
    # Where you pushed the target `agent`. Empty for the larger image above.
    repository: ""
    # Empty for image.tag.
    tag: ""
  # With the key token, which needs the role write.
  secret: ""
  # The ports of dcgm-exporter and of AMD's exporter on the node's address, or 0.
  # There is no URL to set: a Service would answer with the GPUs of other nodes.
  dcgmPort: 0
  amdPort: 0
  # Whether that address is IPv6.
  ipv6: false
  # Needs NVIDIA's container runtime: see runtimeClassName.
  nvml: false
  # Runs the agent as root with the node's /sys, which the restricted standard forbids.
  rapl: false
  # For each node's name, the `meters` and `usage` of its meters file. The agent then runs only on these nodes.
  nodes: {}
  # Passwords and authorities for those. Its keys appear in /etc/joulebook/meter-secrets/.
  metersSecret: ""
  # A folder of each node, writable by user 10001, that keeps unsent samples when the pod is replaced.
  # The restricted standard forbids it.
  spoolHostPath: ""
  updateStrategy: RollingUpdate
  runtimeClassName: ""
  # Further options, such as --spool-mb=100.
  extraArgs: []
  extraEnv: []
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 320Mi}
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  # Without one, the agent runs on nodes that have no GPU too.
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: amd.com/gpu, operator: Exists, effect: NoSchedule}

# A ServiceMonitor, and the alerts as a PrometheusRule. Both need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 5s
  # Those by which your Prometheus selects them.
  labels: {}

# The dashboards and their SQL data source, as ConfigMaps for Grafana's sidecar.
grafana:
  enabled: false
  # Empty for the release's.
  namespace: ""
  dashboardLabels: {grafana_dashboard: "1"}
  datasourceLabels: {grafana_datasource: "1"}
