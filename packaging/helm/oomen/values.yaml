image:
  # Required: where you pushed the image that `./build.sh package` made.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  pullSecrets: []

# Where people reach the collector's pages. Alerts and the dashboard link to the reports there. The default is right
# for `kubectl port-forward`.
url: http://localhost:9464

# A Secret of yours with the key `token`. Without one the chart makes a token, and keeps it through upgrades.
existingSecret: ""

storage:
  size: 10Gi
  className: ""
  # The collector deletes ended runs past this. Keep it under the size.
  budget: 8Gi

# Enough for a few hundred JVMs.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}

# A ServiceMonitor and a PrometheusRule, made only in a cluster that has Prometheus Operator.
prometheus:
  enabled: true
  # Those that your Prometheus selects by, such as `release: kube-prometheus-stack`.
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: true
  labels: {grafana_dashboard: "1"}
