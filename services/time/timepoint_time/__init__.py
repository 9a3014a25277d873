"""The time worker: places, clocks and meetings."""
