"""Calls the gateway's tools over NATS, with their types."""

from timepoint_client.client import TimepointClient

__all__ = ["TimepointClient"]
