# Scales generation on its backlog, as it waits on a model and hardly uses CPU. Needs KEDA and Prometheus.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [generation.yaml]
patches:
  - patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: { name: generation, namespace: timepoint }
