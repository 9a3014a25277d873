"""Durable jobs. The row is the truth: any worker can carry one on from wherever another stopped."""
