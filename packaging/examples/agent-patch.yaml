# Adds the agent to a Deployment, with no change to its image. Put in your container's name and oomen's image, and run:
#   kubectl patch deployment NAME --patch-file agent-patch.yaml
# It replaces any JAVA_TOOL_OPTIONS that the container has, so append those here.
spec:
  template:
    spec:
      initContainers:
        - name: oomen
          image: example.com/oomen:0.1.0
          args: [copy-agent, /oomen]
          volumeMounts: [{name: oomen, mountPath: /oomen}]
          securityContext: {runAsNonRoot: true, runAsUser: 65532, allowPrivilegeEscalation: false,
                            capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          env:
            - {name: OOMEN_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: OOMEN_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - name: JAVA_TOOL_OPTIONS
              value: -agentpath:/oomen/liboomen.so=collector=oomen:7464,tokenfile=/etc/oomen/token,label=pod:$(OOMEN_POD),label=namespace:$(OOMEN_NAMESPACE)
          volumeMounts:
            - {name: oomen, mountPath: /oomen, readOnly: true}
            - {name: oomen-token, mountPath: /etc/oomen, readOnly: true}
      volumes:
        - {name: oomen, emptyDir: {}}
        - {name: oomen-token, secret: {secretName: oomen, optional: true}}
