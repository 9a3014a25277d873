# Brings one NATS, one Redis and one PostgreSQL. The Secret named timepoint holds what deploy/make_secrets.py makes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: timepoint

resources: [../../base, ../../../nats, nats.yaml, redis.yaml, postgres.yaml]

images:
  - { name: timepoint-mcp, newTag: trial }

configMapGenerator:
  - name: timepoint
    behavior: merge
    literals:
      - TIMEPOINT_PUBLIC_URL=http://127.0.0.1:8000 # By kubectl port-forward.

patches:
  - path: server-urls.yaml
    target: { kind: Deployment|Job }
  - path: every-server.yaml
    target: { kind: StatefulSet }
