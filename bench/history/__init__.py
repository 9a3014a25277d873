"""A made-up history of any size, and graphs that hold it."""
