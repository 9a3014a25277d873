from prometheus_client import Counter, Gauge

BACKLOG = Gauge("timepoint_generation_backlog", "Unfinished jobs in the whole deployment. Take the max over replicas.")
RUNNING = Gauge("timepoint_generation_running", "Jobs that this worker holds.")
FINISHED = Counter("timepoint_generation_jobs", "Jobs that ended, by how.", ["kind", "engine", "state"])
