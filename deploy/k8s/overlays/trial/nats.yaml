apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  selector:
    matchLabels: { app.kubernetes.io/name: nats }
  template:
    metadata:
      labels: { app.kubernetes.io/name: nats }
    spec:
      containers:
        - name: server
          image: nats:2.10-alpine
          ports:
            - { name: client, containerPort: 4222 }
          args: [nats-server, -c, /etc/nats/nats.conf, -js, -sd, /data]
          env:
            - name: NATS_PASSWORD
              valueFrom: { secretKeyRef: { name: timepoint, key: NATS_PASSWORD } }
            - name: NATS_CLIENT_PASSWORD
              valueFrom: { secretKeyRef: { name: timepoint, key: NATS_CLIENT_PASSWORD } }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 512Mi }
          volumeMounts:
            - { name: config, mountPath: /etc/nats }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: nats } }
        - { name: data, emptyDir: {} } # The stream only wakes workers. The jobs are in PostgreSQL.
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: client, port: 4222 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: nats }
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector:
            matchLabels: { app.kubernetes.io/part-of: timepoint }
        - namespaceSelector:
            matchLabels: { timepoint/bus-client: "true" }
