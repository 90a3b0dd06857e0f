{{- define "oomen.selector" -}}
app.kubernetes.io/name: oomen
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "oomen.labels" -}}
{{ include "oomen.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "oomen.image" -}}
{{ required "set image.repository to where you pushed oomen's image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "oomen.secret" -}}
{{ .Values.existingSecret | default .Release.Name }}
{{- end }}
