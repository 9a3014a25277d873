apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      containers:
        - name: timepoint
          volumeMounts:
            - { name: tls, mountPath: /etc/timepoint/tls, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: timepoint-tls, optional: true }
