"""A small grammar that turns a question into a tool call."""
