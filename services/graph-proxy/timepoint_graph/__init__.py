"""Moments, links, search and walks, on the built-in graph or on Clockchain."""
