{{- if and .Values.prometheus.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
    {{- with .Values.prometheus.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "oomen.selector" . | nindent 6 }}
  endpoints:
    - port: http
      # So that service, pod and namespace are the JVM's, and not the collector's.
      honorLabels: true
      authorization:
        credentials:
          name: {{ include "oomen.secret" . }}
          key: token
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
    {{- with .Values.prometheus.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/prometheus-rules.yml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
    {{- with .Values.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  oomen.json: {{ .Files.Get "files/grafana-dashboard.json" | quote }}
{{- end }}
