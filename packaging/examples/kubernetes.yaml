# One collector for a namespace, and an application that streams to it. Both use the image from the Dockerfile here:
# push it to your registry, and put its name in place of example.com/app:1.
# First: kubectl create secret generic oomen --from-literal=token="$(openssl rand -hex 24)"
apiVersion: v1
kind: Service
metadata:
  name: oomen
spec:
  selector: {app: oomen}
  ports:
    - {name: agents, port: 7464}
    - {name: http, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: oomen
spec:
  serviceName: oomen
  selector:
    matchLabels: {app: oomen}
  template:
    metadata:
      labels: {app: oomen}
    spec:
      containers:
        - name: collector
          image: example.com/app:1
          command: [/opt/oomen/bin/oomen, collect, --listen, '0.0.0.0:7464', --http, '0.0.0.0:9464',
                    --token-file, /etc/oomen/token, --dir, /data/traces, --budget, 8g]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: token, mountPath: /etc/oomen, readOnly: true}
      volumes:
        - name: token
          secret: {secretName: oomen}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: example.com/app:1
          command:
            - java
            - -agentpath:/opt/oomen/lib/oomen/liboomen.so=collector=oomen:7464,tokenfile=/etc/oomen/token,service=app
            - -jar
            - /app.jar
          resources:
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: token, mountPath: /etc/oomen, readOnly: true}
      volumes:
        - name: token
          secret: {secretName: oomen}
