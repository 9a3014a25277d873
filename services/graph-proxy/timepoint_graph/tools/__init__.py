"""The history tools' handlers, which serve any graph."""

from timepoint_api.tools import Route
from timepoint_graph.graph import Graph
from timepoint_graph.tools.finding import Finding
from timepoint_graph.tools.reading import Reading
from timepoint_graph.tools.timelines import Timelines
from timepoint_graph.tools.walking import Walking


def history_routes(graph: Graph, web_url: str) -> list[Route]:
    areas = (Finding(graph), Timelines(graph), Reading(graph), Walking(graph, web_url))
    return [route for area in areas for route in area.routes()]
