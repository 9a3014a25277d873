"""The teams and booking toolsets. Each of their tools acts for a person."""

from timepoint_api.scheduling import guests, hosts, teams
from timepoint_api.tools import AnyTool

TOOLS: tuple[AnyTool, ...] = (*teams.TOOLS, *guests.TOOLS, *hosts.TOOLS)
