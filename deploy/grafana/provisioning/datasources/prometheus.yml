# The Prometheus of compose.yml. A Grafana that has one already needs no other.
apiVersion: 1
datasources:
  - name: Joulebook Prometheus
    uid: joulebook-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 5s
