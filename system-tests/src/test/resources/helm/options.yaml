image:
  tag: "1.0"
  pullSecrets: ["123"]
tls: {secret: tls, caKey: ""}
persistence: {storageClass: fast, size: 1Ti}
s3: {warehouse: "s3://lake/joulebook", region: eu-west-1, cacheMb: 2000000}
service:
  type: LoadBalancer
  httpPort: 443
  annotations: {note: "a: b\n---\n{{ c }}"}
serve:
  serviceAccountName: joulebook
  extraEnv: [{name: AWS_EC2_METADATA_DISABLED, value: "true"}]
  nodeSelector: {disk: "true"}
  extraVolumes: [{name: plugins, persistentVolumeClaim: {claimName: plugins}}]
  extraVolumeMounts: [{name: plugins, mountPath: /plugins}]
  # The selector's own labels must outrank these.
  podLabels: {team: platform, app.kubernetes.io/component: other}
  priorityClassName: important
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: DoesNotExist}]}]
agent:
  enabled: true
  secret: agent
  nvml: true
  amdPort: 5000
  ipv6: true
  metersSecret: meters
  updateStrategy: OnDelete
  podLabels: {team: platform}
