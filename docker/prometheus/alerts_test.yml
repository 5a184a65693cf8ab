# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 15s

tests:
  - interval: 15s
    input_series:
      - {series: 'up{job="pileup", instance="bad"}', values: 0x60}
      - {series: 'up{job="pileup", instance="good"}', values: 1x60}
      - {series: 'pileup_healthy{instance="bad"}', values: 0x60}
      - {series: 'pileup_healthy{instance="good"}', values: 1x60}
      - {series: 'pileup_tick_rate_hertz{instance="bad"}', values: 60x60}
      - {series: 'pileup_tick_rate_hertz{instance="good"}', values: 60x60}
      - {series: 'pileup_late_ticks_total{instance="bad"}', values: 0+20x60}
      - {series: 'pileup_late_ticks_total{instance="good"}', values: 0+2x60}
      - {series: 'pileup_tick_seconds_sum{instance="bad"}', values: 0+12x60}
      - {series: 'pileup_tick_seconds_sum{instance="good"}', values: 0+6x60}
      - {series: 'pileup_snapshots_total{instance="bad"}', values: 0+300x60}
      - {series: 'pileup_snapshots_total{instance="good"}', values: 0+300x60}
      - {series: 'pileup_lost_snapshots_total{instance="bad"}', values: 0+30x60}
      - {series: 'pileup_lost_snapshots_total{instance="good"}', values: 0+3x60}
      - {series: 'pileup_max_players{instance="bad"}', values: 100x60}
      - {series: 'pileup_max_players{instance="good"}', values: 100x60}
      - {series: 'pileup_players{instance="bad"}', values: 95x60}
      - {series: 'pileup_players{instance="good"}', values: 50x60}
      - {series: 'pileup_refusals_total{instance="bad", reason="banned"}', values: 0+30x60}
      - {series: 'pileup_refusals_total{instance="good", reason="banned"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - {labels: '{instance="bad"}', value: 7}
