apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: every-server
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 70 # The postgres user of its image. The other two run as anyone.
        fsGroup: 70
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: server
          readinessProbe:
            tcpSocket: { port: client }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
