from prometheus_client import Counter

SIGN_INS = Counter("timepoint_edge_sign_ins", "Sign-ins that ended: ok, denied or failed.", ["outcome"])
REUSED_TOKENS = Counter("timepoint_edge_reused_tokens", "Codes and refresh tokens that came a second time.")
