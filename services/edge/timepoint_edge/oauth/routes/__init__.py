"""The routes that exist only where a provider is configured."""

from timepoint_edge.oauth.routes import consent, discovery, grants, visitors

ROUTERS = (discovery.router, grants.router, consent.router, visitors.router)
