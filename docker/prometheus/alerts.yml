groups:
  - name: pileup
    rules:
      - alert: PileupDown
        expr: up{job="pileup"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: PileupTickStuck
        expr: pileup_healthy == 0
        for: 15s
        labels: {severity: critical}
        annotations: {summary: "The tick of {{ $labels.instance }} is stuck; restart it."}

      - alert: PileupTicksLate
        expr: rate(pileup_late_ticks_total[2m]) / pileup_tick_rate_hertz > 0.01
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of ticks are late on {{ $labels.instance }}."}

      - alert: PileupNearlyOverloaded
        expr: rate(pileup_tick_seconds_sum[2m]) > 0.7 or pileup_snapshot_slowdown > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has little time to spare in a tick."}

      - alert: PileupPropsFrozen
        expr: rate(pileup_frozen_ticks_total[2m]) / pileup_tick_rate_hertz > 0.5
        for: 5m
        labels: {severity: info}
        annotations: {summary: "The props of {{ $labels.instance }} do not fit its tick."}

      - alert: PileupSnapshotsLost
        expr: rate(pileup_lost_snapshots_total[2m]) / rate(pileup_snapshots_total[2m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of snapshots from {{ $labels.instance }} are lost."}

      - alert: PileupNearlyFull
        expr: pileup_players / pileup_max_players > 0.9
        for: 10m
        labels: {severity: info}
        annotations: {summary: "{{ $labels.instance }} is over 90% full."}

      - alert: PileupRefusingJoins
        expr: rate(pileup_refusals_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} refuses many joins: {{ $labels.reason }}."}
