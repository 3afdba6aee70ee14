# In each test the alert fires for the instance "bad", and not for "good".
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{job="mulgame", instance="bad"}
        values: 0x30
      - series: up{job="mulgame", instance="good"}
        values: 1x28 0 0
    alert_rule_test:
      - alertname: MulgameDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: critical }
            exp_annotations:
              summary: "bad does not answer scrapes."

  - interval: 1m
    input_series:
      - series: process_start_time_seconds{job="mulgame", instance="bad"}
        values: 0x26 1 2 3 3
      - series: process_start_time_seconds{job="mulgame", instance="good"}
        values: 0x28 1 1
    alert_rule_test:
      - alertname: MulgameRestarting
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: warning }
            exp_annotations:
              summary: "bad keeps restarting. Compare its memory limit with its flags."

  - interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="mulgame", instance="bad", grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code="OK"}
        values: 0+900x30
      - series: grpc_server_handled_total{job="mulgame", instance="good", grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code="OK"}
        values: 0+900x30
      - series: grpc_server_handled_total{job="mulgame", instance="bad", grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code="Unavailable"}
        values: 0+20x30
      - series: grpc_server_handled_total{job="mulgame", instance="good", grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code="Unavailable"}
        values: 0+2x30
      - series: grpc_server_handled_total{job="mulgame", instance="good", grpc_service="mulgame.v1.SolverService", grpc_type="unary", grpc_code="InvalidArgument"}
        values: 0+500x30
      - series: grpc_server_handled_total{job="mulgame", instance="good", grpc_service="mulgame.v1.SolverService", grpc_type="bidi_stream", grpc_code="Unavailable"}
        values: 0+500x30
    alert_rule_test:
      - alertname: MulgameCallsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: critical }
            exp_annotations:
              summary: "bad fails over 1% of its unary calls."

  - interval: 1m
    input_series:
      - series: mulgame_query_errors_total{job="mulgame", instance="bad", reason="INTERNAL"}
        values: 0x25 1x4
      - series: mulgame_query_errors_total{job="mulgame", instance="good", reason="INTERNAL"}
        values: 0 1x29
    alert_rule_test:
      - alertname: MulgameSolverPanicked
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, reason: INTERNAL, severity: warning }
            exp_annotations:
              summary: "A query on bad met a bug. Its log says where."

  - interval: 1m
    input_series:
      - series: mulgame_query_errors_total{job="mulgame", instance="bad", reason="QUEUE_FULL"}
        values: 0+3x30
      - series: mulgame_query_errors_total{job="mulgame", instance="good", reason="QUEUE_FULL"}
        values: 0x27 90x2
    alert_rule_test:
      - alertname: MulgameQueueFull
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, reason: QUEUE_FULL, severity: warning }
            exp_annotations:
              summary: "bad turns hard queries away. See who holds mulgame_caller_queued_jobs, or add workers."

  - interval: 1m
    input_series:
      - series: mulgame_refused_connections_total{job="mulgame", instance="bad"}
        values: 0+3x30
      - series: mulgame_refused_connections_total{job="mulgame", instance="good"}
        values: 7x30
    alert_rule_test:
      - alertname: MulgameRefusingConnections
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: warning }
            exp_annotations:
              summary: "bad is at --max-connections."

  - interval: 1m
    input_series:
      - series: process_open_fds{job="mulgame", instance="bad"}
        values: 900x30
      - series: process_open_fds{job="mulgame", instance="good"}
        values: 100x30
      - series: process_max_fds{job="mulgame", instance="bad"}
        values: 1024x30
      - series: process_max_fds{job="mulgame", instance="good"}
        values: 1024x30
    alert_rule_test:
      - alertname: MulgameFewFileDescriptors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: warning }
            exp_annotations:
              summary: "bad is near its limit on open files. Raise ulimit -n."

  - interval: 1m
    input_series:
      - series: mulgame_store_up{job="mulgame", instance="bad"}
        values: 0x30
      - series: mulgame_store_up{job="mulgame", instance="good"}
        values: 1x25 0x4
    alert_rule_test:
      - alertname: MulgameStoreDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: warning }
            exp_annotations:
              summary: "bad is without its store, so it repeats costly work. Its log has the cause."

  - interval: 1m
    input_series:
      - series: mulgame_store_damaged_records_total{job="mulgame", instance="bad"}
        values: 0x25 2x4
      - series: mulgame_store_damaged_records_total{job="mulgame", instance="good"}
        values: 0x30
    alert_rule_test:
      - alertname: MulgameStoreDamaged
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, severity: warning }
            exp_annotations:
              summary: "bad found damaged records in its store."

  - interval: 1m
    input_series:
      - series: mulgame_certificate_expiry_timestamp_seconds{job="mulgame", instance="bad", file="tls-cert"}
        values: 500000x30
      - series: mulgame_certificate_expiry_timestamp_seconds{job="mulgame", instance="good", file="tls-cert"}
        values: 700000x30
    alert_rule_test:
      - alertname: MulgameCertificateExpiring
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: mulgame, instance: bad, file: tls-cert, severity: critical }
            exp_annotations:
              summary: "A certificate in --tls-cert of bad has under a week left."
