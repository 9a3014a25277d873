"""A typed client for services that call the tools over NATS."""
