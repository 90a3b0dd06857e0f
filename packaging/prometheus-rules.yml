# Alerts on the metrics of `oomen collect --http`. Each JVM's report is at /jvm/RUN on the same address.
groups:
  - name: oomen
    rules:
      - alert: JvmMemoryRunningOut
        expr: oomen_alert_level == 2
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.service }} on {{ $labels.host }} is running out of {{ $labels.area }}'
          report: 'http://{{ $labels.instance }}/jvm/{{ $labels.run }}'

      # Written without increase(), which misses a JVM that fails before its second scrape.
      - alert: JvmMemoryRanOut
        expr: oomen_failures_total > 0 unless oomen_failures_total == oomen_failures_total offset 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.service }} on {{ $labels.host }} ran out of {{ $labels.area }}'
          report: 'http://{{ $labels.instance }}/jvm/{{ $labels.run }}'

      # The delay lets an agent that only lost its connection come back.
      - alert: JvmKilled
        expr: oomen_jvm_killed == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.service }} on {{ $labels.host }} vanished without exiting'
          report: 'http://{{ $labels.instance }}/jvm/{{ $labels.run }}'

      # A cache that is filling looks like a leak, so only growth that lasts is worth a ticket.
      - alert: JvmMemoryGrowing
        expr: oomen_alert_level == 1
        for: 6h
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.service }} on {{ $labels.host }} has kept more and more {{ $labels.area }} for 6 hours'
          report: 'http://{{ $labels.instance }}/jvm/{{ $labels.run }}'

      - alert: OomenCannotWriteTraces
        expr: increase(oomen_collector_write_failures_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: 'The oomen collector at {{ $labels.instance }} cannot write its traces'
