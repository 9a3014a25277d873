apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: generation
  namespace: timepoint
spec:
  scaleTargetRef: { name: generation }
  minReplicaCount: 2 # Never none: these workers also take the calls that make jobs.
  maxReplicaCount: 12
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: max(timepoint_generation_backlog)
        threshold: "8"
