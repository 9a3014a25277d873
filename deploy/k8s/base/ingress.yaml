apiVersion: v1
kind: Service
metadata:
  name: edge
spec:
  selector: { app.kubernetes.io/name: edge }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# The controller must pass streamed replies on unbuffered, and wait 75 seconds for one.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: edge
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "75"
spec:
  tls:
    - { hosts: [timepoint.example.com], secretName: timepoint-https }
  rules:
    - host: timepoint.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: edge, port: { name: http } }
