apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-pod
spec:
  template:
    spec:
      containers:
        - name: timepoint
          env:
            - { name: NATS_URL, value: "nats://timepoint:$(NATS_PASSWORD)@nats:4222" }
            - { name: REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379" }
            - { name: DATABASE_URL, value: "postgresql://timepoint:$(POSTGRES_PASSWORD)@postgres:5432/timepoint" }
