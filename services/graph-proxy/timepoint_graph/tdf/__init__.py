"""Moments as Timepoint Data Format records, and back. What TDF has no field for goes in `payload.timepoint_mcp`."""

from timepoint_graph.tdf.reading import BadRecord, Record, from_record
from timepoint_graph.tdf.rules import linked_image, payload_hash
from timepoint_graph.tdf.writing import to_record

__all__ = ["BadRecord", "Record", "from_record", "linked_image", "payload_hash", "to_record"]
