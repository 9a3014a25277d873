"""The built-in engine: one plain function for each tool."""
