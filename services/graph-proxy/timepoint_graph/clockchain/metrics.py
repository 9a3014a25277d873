from prometheus_client import Counter

CACHE = Counter(
    "timepoint_graph_cache_total", "Reads of Clockchain, by what the cache did: hit, miss, merged or stale.", ["result"]
)
