"""MCP itself, on both transports. Nothing here imports FastAPI, Redis or SQLAlchemy, so stdio starts fast."""
