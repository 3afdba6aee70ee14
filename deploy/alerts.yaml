# Prometheus alert rules, for a scrape job named mulgame.
# Check a change with:  promtool test rules deploy/alerts.test.yaml
groups:
  - name: mulgame
    rules:
      - alert: MulgameDown
        expr: up{job="mulgame"} == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: MulgameRestarting
        expr: changes(process_start_time_seconds{job="mulgame"}[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Compare its memory limit with its flags."

      # Streams are left out, since --max-connection-age ends long ones as Unavailable.
      - alert: MulgameCallsFailing
        expr: |
          sum by (job, instance) (rate(grpc_server_handled_total{grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code=~"Unknown|Internal|Unavailable|DataLoss"}[5m]))
            / sum by (job, instance) (rate(grpc_server_handled_total{grpc_service="mulgame.v1.SolverService", grpc_type="unary"}[5m]))
            > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} fails over 1% of its unary calls."

      - alert: MulgameSolverPanicked
        expr: increase(mulgame_query_errors_total{reason="INTERNAL"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "A query on {{ $labels.instance }} met a bug. Its log says where."

      - alert: MulgameQueueFull
        expr: rate(mulgame_query_errors_total{reason="QUEUE_FULL"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} turns hard queries away. See who holds mulgame_caller_queued_jobs, or add workers."

      - alert: MulgameRefusingConnections
        expr: rate(mulgame_refused_connections_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is at --max-connections."

      - alert: MulgameFewFileDescriptors
        expr: process_open_fds{job="mulgame"} / process_max_fds{job="mulgame"} > 0.8
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is near its limit on open files. Raise ulimit -n."

      - alert: MulgameStoreDown
        expr: mulgame_store_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is without its store, so it repeats costly work. Its log has the cause."

      - alert: MulgameStoreDamaged
        expr: increase(mulgame_store_damaged_records_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} found damaged records in its store."

      - alert: MulgameCertificateExpiring
        expr: mulgame_certificate_expiry_timestamp_seconds - time() < 7 * 24 * 3600
        labels: { severity: critical }
        annotations:
          summary: "A certificate in --{{ $labels.file }} of {{ $labels.instance }} has under a week left."
