apiVersion: apps/v1
kind: Deployment
metadata:
  name: time
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: time }
  template:
    metadata:
      labels: { app.kubernetes.io/name: time }
    spec:
      containers:
        - name: timepoint
          command: [timepoint, run, time, --port, "8000"]
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 512Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: time
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: time }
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
  name: time
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: time }
