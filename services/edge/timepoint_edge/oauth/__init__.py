"""Sign-in: an OAuth 2.1 server for MCP clients, in front of an OpenID Connect provider."""
