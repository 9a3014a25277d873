"""MCP, authentication, limits and pages. No domain logic."""
