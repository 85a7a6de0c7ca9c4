# The cases at the edge of each rule, which chapter 12's timelines do not reach.
rule_files: [../../../code/server/alerts.yml]
evaluation_interval: 1m
tests:
  - name: rejections before the first scrape fire, and clear after five minutes
    interval: 1m
    input_series:
      - {series: 'executor_rejected_tasks_total{name="p"}', values: '_ _ 1+0x10'}
    alert_rule_test:
      - eval_time: 2m
        alertname: PoolRejecting
        exp_alerts: &rejecting
          - exp_labels: {name: p, severity: critical}
            exp_annotations: {summary: p has refused work in the last five minutes}
      - {eval_time: 7m, alertname: PoolRejecting, exp_alerts: []}

  - name: a restart is not a rejection, but the first one after it is
    interval: 1m
    input_series:
      - {series: 'executor_rejected_tasks_total{name="p"}', values: '9+0x9 0 0 1'}
    alert_rule_test:
      - {eval_time: 11m, alertname: PoolRejecting, exp_alerts: []}
      - {eval_time: 12m, alertname: PoolRejecting, exp_alerts: *rejecting}

  # A failed scrape marks every series stale. Each alert is looked for in every minute.
  - name: failed scrapes, for a moment or for two hours, set off no rule about the pool
    interval: 15s
    input_series:
      - {series: 'executor_rejected_tasks_total{name="p"}', values: '31+0x79 stale 31+0x600'}
      - {series: 'executor_rejected_tasks_total{name="q"}', values: '31+0x79 stale _x480 31+0x120'}
      - {series: 'executor_rejected_tasks_total{name="r"}', values: '31+0x79 stale _x40 0+0x560'}
      - {series: 'executor_saturation_ratio{name="p"}', values: '0.8+0x79 stale 0.8+0x600'}
      - {series: 'executor_oldest_queued_seconds{name="p"}', values: '9+0x79 stale 9+0x600'}
      - series: 'executor_queue_wait_seconds_count{name="p"}'
        values: '5000+100x79 stale _x30 0+100x570'
      - series: 'executor_queue_wait_seconds_bucket{name="p",le="1"}'
        values: '10+99x79 stale _x30 0+99x570'
      - {series: 'up{job="poolserve",instance="a"}', values: '1+0x79 0 1+0x600'}
    promql_expr_test:
      # Only the first five minutes fire, when 31 is new to this Prometheus.
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[160m])', eval_time: 166m, exp_samples: []}

  - name: rejections while scrapes were failing fire when they resume, restart or not
    interval: 1m
    input_series:
      - {series: 'executor_rejected_tasks_total{name="p"}', values: '31+0x9 stale _x9 40+0x9'}
      - {series: 'executor_rejected_tasks_total{name="q"}', values: '31+0x9 stale _x9 2+0x9'}
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 20m, exp_samples: [{labels: '{}', value: 2}]}
      - {expr: ALERTS, eval_time: 26m, exp_samples: []}

  - name: at each threshold, and with a dip that restarts the five minutes, all is quiet
    interval: 1m
    input_series:
      - {series: 'executor_saturation_ratio{name="p"}', values: '0.8+0x9'}
      - {series: 'executor_saturation_ratio{name="q"}', values: '0.99+0x3 0.7 0.99+0x4'}
      - {series: 'executor_oldest_queued_seconds{name="p"}', values: '30+0x9'}
      - {series: 'executor_queue_wait_seconds_count{name="p"}', values: '0+100x9'}
      - {series: 'executor_queue_wait_seconds_bucket{name="p",le="1"}', values: '0+96x9'}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m, exp_samples: []}

  - name: just past each threshold, and above a lowered maximum, each alert fires
    interval: 1m
    input_series:
      - {series: 'executor_saturation_ratio{name="p"}', values: '0.81+0x9'}
      - {series: 'executor_saturation_ratio{name="q"}', values: '0+0x8 1.5'}
      - {series: 'executor_oldest_queued_seconds{name="p"}', values: '31+0x9'}
      - {series: 'executor_queue_wait_seconds_count{name="p"}', values: '0+100x9'}
      - {series: 'executor_queue_wait_seconds_bucket{name="p",le="1.0"}', values: '0+94x9'}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="PoolNearlyFull", name="p"}', value: 1}
          - {labels: '{alertname="PoolSaturated", name="q"}', value: 1}
          - {labels: '{alertname="PoolQueueStalled", name="p"}', value: 1}
          - {labels: '{alertname="PoolQueueSlow", name="p"}', value: 1}

  - name: a server that stops answering fires after a minute
    interval: 1m
    input_series:
      - {series: 'up{job="poolserve",instance="a"}', values: '1 0 0'}
    alert_rule_test:
      - {eval_time: 1m, alertname: PoolUnreachable, exp_alerts: []}
      - eval_time: 2m
        alertname: PoolUnreachable
        exp_alerts:
          - exp_labels: {job: poolserve, instance: a, severity: critical}
            exp_annotations: {summary: a has not answered a scrape for a minute}
