persistence: {enabled: false}
s3:
  # Neither Helm nor Kubernetes may take any of this for more than text.
  warehouse: 's3://lake/$(HOME) $$ {{ .Release.Name }}: "a"'
  region: us-east-1
  endpoint: http://127.0.0.1:28333
  secret: s3
kafka: {servers: "127.0.0.1:19092", topic: team.events, secret: kafka}
flink: {address: "127.0.0.1:8081"}
serve:
  parallelism: 1
  javaOptions: -Xmx1g -XX:TieredStopAtLevel=1
  extraArgs: [--silence=120]
agent:
  enabled: true
  secret: agent
  extraArgs: [--spool-mb=100]
  nodes:
    node-1:
      meters:
        - {type: dcgm, url: "http://127.0.0.1:9400/metrics", interval_s: 0.5}
    node-2:
      meters:
        - {type: shelly, url: "http://127.0.0.1:9401"}
