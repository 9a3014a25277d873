"""The `timepoint` command: the only place that knows every service."""
