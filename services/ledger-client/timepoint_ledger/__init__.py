"""Balances, spends, refunds and tiers."""
