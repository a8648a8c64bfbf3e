sql: {secret: sql}
tls: {secret: tls}
agent:
  enabled: true
  image: {repository: joulebook-agent}
  secret: agent
  dcgmPort: 9400
serviceMonitor:
  enabled: true
  labels: {release: prometheus}
grafana: {enabled: true}
