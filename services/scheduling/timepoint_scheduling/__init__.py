"""Saved teams and booking."""
