"""The contract between agents, the edge and the workers: tool declarations, models and errors."""

__version__ = "1.0.0"
