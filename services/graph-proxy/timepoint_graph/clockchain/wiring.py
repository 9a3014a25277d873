from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager

from timepoint_api.caller import Caller
from timepoint_api.history.common import Answer
from timepoint_api.history.moments import GET_MOMENT, MomentQuery, MomentRecord
from timepoint_api.model import Model
from timepoint_api.tools import Route
from timepoint_graph.clockchain.backend import Backend
from timepoint_graph.clockchain.cache import Cache
from timepoint_graph.clockchain.commons import ClockchainCommons
from timepoint_graph.clockchain.graph import ClockchainGraph
from timepoint_graph.clockchain.remote import Remote
from timepoint_graph.clockchain.visit import Visit, visiting
from timepoint_graph.drafts.shelf import Shelf
from timepoint_graph.drafts.tools import Drafts
from timepoint_graph.settings import ClockchainSettings
from timepoint_graph.tools import history_routes

# Said whether or not there are any, as the only one might lead to a private moment.
_LIKENESSES = "For links of time, place, people and theme, call get_connections."


@asynccontextmanager
async def clockchain_routes(settings: ClockchainSettings, shelf: Shelf, web_url: str) -> AsyncIterator[Sequence[Route]]:
    async with aclosing(Backend(settings)) as backend:
        remote = Remote(backend, Cache(settings.cache_seconds, settings.cache_megabytes * 2**20))
        graph = ClockchainGraph(remote, shelf)
        routes = [*history_routes(graph, web_url), *Drafts(graph, ClockchainCommons(remote, shelf), shelf).routes()]
        yield [
            _as_a_glance(route, settings.call_budget, remote.cache)
            if route.operation is GET_MOMENT
            else _as_one_visit(route, settings.call_budget)
            for route in routes
        ]


def _as_one_visit(route: Route, budget: int) -> Route:
    return Route(route.operation, lambda caller, arguments: _answer(route, caller, arguments, Visit(budget)))


def _as_a_glance(route: Route, budget: int, cache: Cache) -> Route:
    """get_moment is the commonest call, and building its result costs more than all else that a cached call does."""

    async def handle(caller: Caller, asked: MomentQuery) -> Model:
        key = f"result {asked.model_dump_json()}"
        if (result := cache.result(key)) is None:
            visit = Visit(budget, is_glance=True)
            result = await _answer(route, caller, asked, visit)
            cache.keep_result(key, result, visit)
        return result

    return Route(route.operation, handle)


async def _answer(route: Route, caller: Caller, arguments: Model, visit: Visit) -> Model:
    with visiting(visit):
        result = await route.handler(caller, arguments)
    if isinstance(result, MomentRecord) and visit.left_out_likenesses and not result.note:
        result = result.model_copy(update={"note": _LIKENESSES})
    if isinstance(result, Answer) and visit.stale_seconds is not None:
        notice = f"Clockchain is not answering, so this is what it said {visit.stale_seconds:.0f} seconds ago."
        result = result.model_copy(update={"stale": notice})
    return result
