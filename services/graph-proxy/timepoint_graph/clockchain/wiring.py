from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any

from timepoint_api.caller import Caller
from timepoint_api.history.common import Answer
from timepoint_api.history.moments import GET_MOMENT, MomentQuery
from timepoint_api.model import Model
from timepoint_api.tools import Route
from timepoint_graph.clockchain.backend import Backend
from timepoint_graph.clockchain.cache import Cache
from timepoint_graph.clockchain.call_state import CallState, tracking
from timepoint_graph.clockchain.graph import ClockchainGraph
from timepoint_graph.clockchain.publishing import ClockchainPublisher
from timepoint_graph.clockchain.remote import Remote
from timepoint_graph.drafts.ingesting import IngestTools
from timepoint_graph.drafts.tools import DraftTools
from timepoint_graph.settings import ClockchainSettings
from timepoint_graph.storage.drafts import DraftRepository
from timepoint_graph.tools import history_routes


class _Encoded(Model):
    """A result that is already JSON."""

    text: str

    def model_dump_json(self, **_: Any) -> str:
        return self.text


@asynccontextmanager
async def clockchain_routes(
    settings: ClockchainSettings, draft_repository: DraftRepository, web_url: str
) -> AsyncIterator[Sequence[Route]]:
    async with aclosing(Backend(settings)) as backend:
        remote = Remote(backend, Cache(settings.cache_seconds, settings.cache_megabytes * 2**20))
        graph = ClockchainGraph(remote, draft_repository)
        parts = (graph, ClockchainPublisher(remote, draft_repository), draft_repository)
        routes = [*history_routes(graph, web_url), *DraftTools(*parts).routes(), *IngestTools(*parts).routes()]
        yield [
            _with_result_cache(route, settings.call_budget, remote.cache)
            if route.operation is GET_MOMENT and settings.cache_seconds
            else _with_call_state(route, settings.call_budget)
            for route in routes
        ]


def _with_call_state(route: Route, budget: int) -> Route:
    stated_only = route.operation is GET_MOMENT
    return Route(route.operation, lambda caller, asked: _answer(route, caller, asked, CallState(budget, stated_only)))


def _with_result_cache(route: Route, budget: int, cache: Cache) -> Route:
    """get_moment is the commonest call, and building its result costs more than all else that a cached call does."""

    async def handle(caller: Caller, asked: MomentQuery) -> Model:
        key = f"result {asked.format} {asked.path}"  # A call that names a collection does not come here.
        if (result := cache.result(key)) is None:
            call = CallState(budget, stated_links_only=True)
            result = _Encoded(text=(await _answer(route, caller, asked, call)).model_dump_json())
            cache.keep_result(key, result, call)
        return result

    return Route(route.operation, handle)


async def _answer(route: Route, caller: Caller, arguments: Model, call: CallState) -> Model:
    with tracking(call):
        result = await route.handler(caller, arguments)
    if call.stale_seconds is not None and isinstance(result, Answer):
        notice = f"Clockchain is not answering, so this is what it said {call.stale_seconds:.0f} seconds ago."
        result = result.model_copy(update={"stale": notice})
    return result
