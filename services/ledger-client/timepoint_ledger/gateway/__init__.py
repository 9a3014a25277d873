"""Credits that the Gateway owns. It has no idempotency key, so our journal sees that nothing is sent twice."""
