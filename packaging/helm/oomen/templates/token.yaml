{{- if not .Values.existingSecret }}
{{- $earlier := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $earlier | quote }}
{{- end }}
