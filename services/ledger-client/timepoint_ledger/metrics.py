from prometheus_client import Gauge

PENDING = Gauge("timepoint_credits_pending", "Gateway journal entries that are in doubt or owed.", ["state"])
