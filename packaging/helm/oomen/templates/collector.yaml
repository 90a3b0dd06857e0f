apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "oomen.selector" . | nindent 4 }}
  ports:
    - {name: agents, port: 7464}
    - {name: http, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "oomen.labels" . | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels:
      {{- include "oomen.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "oomen.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: collector
          image: {{ include "oomen.image" . | quote }}
          args:
            - collect
            - --listen=0.0.0.0:7464
            - --http=0.0.0.0:9464
            - --token-file=/etc/oomen/token
            - --dir=/data/traces
            - {{ printf "--budget=%s" .Values.storage.budget | quote }}
            - {{ printf "--url=%s" .Values.url | quote }}
          ports:
            - {name: agents, containerPort: 7464}
            - {name: http, containerPort: 9464}
          readinessProbe:
            tcpSocket: {port: http}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: token, mountPath: /etc/oomen, readOnly: true}
      volumes:
        - name: token
          secret:
            secretName: {{ include "oomen.secret" . }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
