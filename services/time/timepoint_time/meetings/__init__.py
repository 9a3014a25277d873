"""Who can meet when, and at what cost to whom."""
