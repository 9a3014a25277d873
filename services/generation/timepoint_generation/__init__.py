"""Durable paid jobs: charge, render and save, or refund."""
