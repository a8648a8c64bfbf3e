# The SQL endpoint of `joulebook serve`. Where Grafana runs on another host, change url, and set sslmode if serve has TLS.
apiVersion: 1
datasources:
  - name: Joulebook
    uid: joulebook-sql
    type: grafana-postgresql-datasource
    access: proxy
    url: 127.0.0.1:5464
    user: grafana
    jsonData:
      database: joulebook
      sslmode: disable
      postgresVersion: 1500
      # Makes $__timeGroup use time_bucket, which DuckDB has.
      timescaledb: true
      timeInterval: 1s
      maxOpenConns: 8
      maxIdleConns: 8
    secureJsonData:
      password: $JOULEBOOK_SQL_PASSWORD
