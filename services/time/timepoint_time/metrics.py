from prometheus_client import Counter

FEEDBACK = Counter("timepoint_time_feedback", "Reports of a wrong answer, by the tool blamed.", ["tool"])
FALLBACKS = Counter(
    "timepoint_time_fallbacks", "Calls that the built-in engine took over from the Time API.", ["reason"]
)
