"""The built-in graph, on SQLite or PostgreSQL."""
