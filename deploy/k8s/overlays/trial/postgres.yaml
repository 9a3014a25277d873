apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: { app.kubernetes.io/name: postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: postgres }
    spec:
      containers:
        - name: server
          image: postgres:17-alpine
          ports:
            - { name: client, containerPort: 5432 }
          args: [postgres, -N, "200"]
          env:
            - { name: PGDATA, value: /var/lib/postgresql/data/timepoint }
            - { name: POSTGRES_USER, value: timepoint }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: timepoint, key: POSTGRES_PASSWORD } }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports:
    - { name: client, port: 5432 }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: postgres }
  ingress:
    - ports: [{ port: 5432 }]
      from:
        - podSelector:
            matchLabels: { app.kubernetes.io/part-of: timepoint }
