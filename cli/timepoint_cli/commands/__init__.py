"""Each command imports its service when it runs, so a process loads only what it needs."""
