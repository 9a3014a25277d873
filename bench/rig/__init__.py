"""What the parts share: servers to measure, outside services for them to call, and load."""
