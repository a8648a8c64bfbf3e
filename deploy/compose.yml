# Grafana at http://127.0.0.1:3000 and Prometheus, for a `joulebook serve` on this host.
# Both share the host's network, so that they and serve can all stay on loopback.
name: joulebook
services:
  grafana:
    image: grafana/grafana:12.2.0
    network_mode: host
    restart: unless-stopped
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/joulebook/curves.json
      JOULEBOOK_SQL_PASSWORD: ${JOULEBOOK_SQL_PASSWORD:-}
    volumes:
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/joulebook:ro
      - grafana:/var/lib/grafana
  prometheus:
    image: prom/prometheus:v3.5.0
    network_mode: host
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
volumes:
  grafana:
  prometheus:
