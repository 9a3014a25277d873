"""The tools that write. A private moment stays in our database until its owner publishes it."""
