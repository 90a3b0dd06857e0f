# Alerts on the metrics of `oomen collect --http`. Severity critical is for a page, and the others are for a ticket.
# They use the label jvm and not service, which Prometheus Operator overwrites. The owner is looked up and is no label
# of an alert, so that an alert does not fire anew when the suspect changes.
groups:
  - name: oomen
    rules:
      # A warning with no forecast is of a collector that thrashes, or of an area that is already full.
      - alert: JvmMemoryRunningOut
        expr: oomen_alert_level == 2 unless oomen_time_left_seconds >= 3600
        labels: {severity: critical}
        annotations:
          summary: &running-out >-
            {{ $labels.jvm }} on {{ $labels.host }} is running out of {{ $labels.area }}
            {{- with printf "oomen_suspect_info{run='%s',area='%s'}" $labels.run $labels.area | query }}:
            {{ . | first | label "owner" }}{{ end }}
            {{- with printf "oomen_time_left_seconds{run='%s',area='%s'}" $labels.run $labels.area | query }}
            {{- $left := . | first | value }},
            {{ if lt $left 120.0 }}{{ printf "%.0f s" $left }}
            {{- else if lt $left 7200.0 }}{{ printf "vector(%f / 60)" $left | query | first | value | printf "%.0f min" }}
            {{- else }}{{ printf "vector(%f / 3600)" $left | query | first | value | printf "%.0f h" }}{{ end }} left{{ end }}
          report: &report >-
            {{ with printf "oomen_collector_info{instance='%s'}" $labels.instance | query }}
            {{- . | first | label "url" }}{{ else }}http://{{ $labels.instance }}{{ end }}/jvm/{{ $labels.run }}

      - alert: JvmMemoryRunningOutSlowly
        expr: oomen_alert_level == 2 and oomen_time_left_seconds >= 3600
        labels: {severity: warning}
        annotations:
          summary: *running-out
          report: *report

      - alert: JvmMemoryRanOut
        expr: oomen_failure_level == 2
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.jvm }} on {{ $labels.host }} ran out of {{ $labels.area }}
            {{- with printf "oomen_suspect_info{run='%s',area='%s'}" $labels.run $labels.area | query }}:
            {{ . | first | label "owner" }}{{ end }}
          report: *report

      - alert: JvmMemoryFailureSurvived
        expr: oomen_failure_level == 1
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.jvm }} on {{ $labels.host }} ran out of {{ $labels.area }} and went on
            {{- with printf "oomen_suspect_info{run='%s',area='%s'}" $labels.run $labels.area | query }}:
            {{ . | first | label "owner" }}{{ end }}
          report: *report

      # The delay lets an agent that only lost its connection come back.
      - alert: JvmKilled
        expr: oomen_jvm_killed == 1 unless on (run) oomen_failure_level == 2
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.jvm }} on {{ $labels.host }} was killed or crashed'
          report: *report

      # After the collector has been away, the delay lets its agents come back.
      - alert: JvmSilent
        expr: oomen_jvm_silent_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.jvm }} on {{ $labels.host }} has not been heard for over a minute'
          report: *report

      # A cache that is filling looks like a leak, so only growth that lasts is worth a ticket.
      - alert: JvmMemoryGrowing
        expr: oomen_alert_level == 1
        for: 6h
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.jvm }} on {{ $labels.host }} has kept more and more {{ $labels.area }} for 6 hours
            {{- with printf "oomen_suspect_info{run='%s',area='%s'}" $labels.run $labels.area | query }}:
            {{ . | first | label "owner" }}{{ end }}
          report: *report

      - alert: OomenCannotWriteTraces
        expr: increase(oomen_collector_write_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: 'The oomen collector at {{ $labels.instance }} cannot write its traces'
