apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-client
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: ledger-client }
  template:
    metadata:
      labels: { app.kubernetes.io/name: ledger-client }
    spec:
      containers:
        - name: timepoint
          command: [timepoint, run, ledger-client, --port, "8000"]
          resources:
            requests: { cpu: 50m, memory: 160Mi }
            limits: { memory: 512Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ledger-client
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: ledger-client }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 600m } # A process can use one core.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ledger-client
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: ledger-client }
