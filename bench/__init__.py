"""Measures speed and memory, and prints Markdown tables. It judges nothing by its exit code but wrong replies."""
