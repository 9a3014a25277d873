"""The graph in a Clockchain, which trusts our key with everything. Privacy is therefore ours to keep."""
