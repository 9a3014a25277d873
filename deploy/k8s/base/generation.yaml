apiVersion: apps/v1
kind: Deployment
metadata:
  name: generation
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: generation }
  template:
    metadata:
      labels: { app.kubernetes.io/name: generation }
    spec:
      containers:
        - name: timepoint
          command: [timepoint, run, generation, --port, "8000"]
          resources:
            requests: { cpu: 50m, memory: 160Mi }
            limits: { memory: 512Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: generation
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: generation }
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
  name: generation
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: generation }
