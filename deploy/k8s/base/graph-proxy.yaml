apiVersion: apps/v1
kind: Deployment
metadata:
  name: graph-proxy
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: graph-proxy }
  template:
    metadata:
      labels: { app.kubernetes.io/name: graph-proxy }
    spec:
      containers:
        - name: timepoint
          command: [timepoint, run, graph-proxy, --port, "8000"]
          resources:
            requests: { cpu: 250m, memory: 160Mi }
            limits: { memory: 512Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: graph-proxy
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: graph-proxy }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: 600m } # A process can use one core.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: graph-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: graph-proxy }
