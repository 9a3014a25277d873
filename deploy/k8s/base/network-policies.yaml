# Nothing gets in but Prometheus. Anything may go out, except to the cloud's metadata address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { timepoint/monitoring: "true" }
      ports: [{ port: 8000 }]
  egress:
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.169.254/32] }
        - ipBlock: { cidr: "::/0", except: ["fd00:ec2::254/128"] }
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: edge
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: edge }
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { timepoint/ingress: "true" }
        - namespaceSelector:
            matchLabels: { timepoint/bus-client: "true" }
      ports: [{ port: 8000 }]
