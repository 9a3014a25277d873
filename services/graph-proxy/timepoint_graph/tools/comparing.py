"""compare_moments and find_dependents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from timepoint_api.errors import InvalidArguments, Unavailable
from timepoint_api.history import reasoning as api
from timepoint_api.history.common import Credit, Direction, Mention
from timepoint_graph.graph import CausalView, Graph, Step
from timepoint_graph.moments import Link, Moment, Viewer
from timepoint_graph.reasoning import Reached, Steps, dependents_of, nearest_in_common, trail
from timepoint_graph.tools.citing import dated
from timepoint_graph.tools.intervals import in_time
from timepoint_graph.tools.places import joined
from timepoint_graph.tools.presenting import credits, fitted, mention, name_of, paging, reason, sourced
from timepoint_graph.tools.reads import Read, read
from timepoint_graph.tools.resolving import resolve

_RECORDED = "This is about the links that are recorded, not about what would have happened."
_CUT = "The search was cut short, so these may be incomplete or wrongly sorted."

Chains = tuple[str, list[list[Step]]]  # A common cause or effect, and its chain for each moment.


@dataclass(frozen=True)
class _Shown:
    """The steps that a result may show, read in full. Each is presented once, however often the result is fitted."""

    moments: Mapping[str, Moment]
    links: Mapping[Step, Link]
    named: Mapping[Step, api.NamedLink]

    @classmethod
    async def read(cls, view: CausalView, steps: Iterable[Step]) -> "_Shown":
        wanted = set(steps)
        links = await view.strongest_links(wanted)
        moments = await view.moments({end for step in wanted for end in step})
        if len(links) < len(wanted) or not all(end in moments for step in links for end in step):
            raise Unavailable("The graph, which changed during this call,")
        names = {end: name_of(moment) for end, moment in moments.items()}
        return cls(moments, links, {step: _named(link, names) for step, link in links.items()})

    def common(self, chains: Chains) -> api.Common:
        end, trails = chains
        return api.Common(**mention(self.moments[end]), chains=[[self.named[step] for step in each] for each in trails])

    def credits(self, moments: Iterable[Moment], steps: Iterable[Step]) -> list[Credit]:
        return credits(moments, (self.links[step] for step in steps))


@dataclass(frozen=True)
class ReasoningTools:
    graph: Graph

    def reads(self) -> list[Read]:
        return [read(api.COMPARE_MOMENTS, self.compare), read(api.FIND_DEPENDENTS, self.dependents)]

    async def compare(self, viewer: Viewer, asked: api.CompareQuery) -> api.Comparison:
        view = await self.graph.claims("compare_moments").causal_view(viewer)
        found = [await resolve(self.graph, path, viewer) for path in asked.paths]
        moments = sorted((each.moment for each in found), key=lambda moment: moment.date.instant)
        if len({moment.id for moment in moments}) < len(moments):
            raise InvalidArguments("Two of the paths are one moment.", "Give different moments.")
        back, onward = Steps(view, Direction.PAST), Steps(view, Direction.FUTURE)
        ids = [moment.id for moment in moments]
        pasts, futures = await back.reach(ids), await onward.reach(ids)
        before, after = nearest_in_common(back, pasts), nearest_in_common(onward, futures)
        causes = [(end, [[*pairwise(trail(each, end))] for each in pasts]) for end in before[: asked.limit]]
        effects = [(end, [[*pairwise(trail(each, end)[::-1])] for each in futures]) for end in after[: asked.limit]]
        shown = await _Shown.read(view, _steps([*causes, *effects]))
        reaches = dict(zip(ids, futures, strict=True))
        totals, is_cut = (len(before), len(after)), back.truncated or onward.truncated
        compared = [*map(dated, moments)]
        pairs = [_pair(first, second, reaches) for first, second in combinations(moments, 2)]
        common_causes, common_effects = [*map(shown.common, causes)], [*map(shown.common, effects)]

        def result(count: int) -> api.Comparison:
            more = "There are {} nearest common causes and {} effects: raise limit for more.".format(*totals)
            has_more = max(totals) > count
            return api.Comparison(
                resolved=[notice for each in found for notice in each.notice] or None,
                moments=compared,
                pairs=pairs,
                common_causes=common_causes[:count],
                common_effects=common_effects[:count],
                truncated=is_cut or has_more,
                note=joined("Causes and effects are only those recorded.", more * has_more, _CUT * is_cut) or "",
                sources=shown.credits(moments, _steps([*causes[:count], *effects[:count]])),
            )

        return fitted(result, asked.limit, asked)

    async def dependents(self, viewer: Viewer, asked: api.DependentsQuery) -> api.Dependents:
        view = await self.graph.claims("find_dependents").causal_view(viewer)
        moment, notice = await resolve(self.graph, asked.path, viewer)
        found = await dependents_of(view, moment.id)
        only, others = (ends[asked.offset :][: asked.limit] for ends in (found.only_through, found.otherwise))
        ways_in = await found.ways_in(others)

        def steps_to(ends: Sequence[str]) -> list[Step]:
            return [step for end in ends for step in ((found.reached[end], end), ways_in.get(end)) if step]

        shown = await _Shown.read(view, steps_to([*only, *others]))

        def dependent(end: str) -> api.Dependent:
            through, *other = (shown.named[step] for step in steps_to([end]))
            hops, named = len(trail(found.reached, end)) - 1, mention(shown.moments[end])
            return api.Dependent(**named, hops=hops, through=through, other_cause=next(iter(other), None))

        dependents = {end: dependent(end) for end in (*only, *others)}

        def page(count: int) -> api.Dependents:
            ends = [*only[:count], *others[:count]]
            return api.Dependents(
                resolved=notice or None,
                moment=Mention(**mention(moment)),
                only_through=[dependents[end] for end in only[:count]],
                also_caused_otherwise=[dependents[end] for end in others[:count]],
                only_through_total=len(found.only_through),
                also_caused_otherwise_total=len(found.otherwise),
                truncated=found.truncated,
                note=joined(_RECORDED, _CUT * found.truncated),
                sources=shown.credits((moment, *(shown.moments[end] for end in ends)), steps_to(ends)),
                **paging(
                    asked.offset, count, asked.offset + count < max(len(found.only_through), len(found.otherwise))
                ),
            )

        return fitted(page, max(len(only), len(others)), asked)


def _pair(first: Moment, second: Moment, reaches: Mapping[str, Reached]) -> api.Pair:
    distance = first.place.km_from(second.place)
    effect = next((b for a, b in ((first, second), (second, first)) if b.id in reaches[a.id]), None)
    return api.Pair(
        first=name_of(first),
        second=name_of(second),
        km_apart=None if distance is None else round(distance),
        led_to=effect and name_of(effect),
        **in_time(first, second),
    )


def _named(link: Link, names: Mapping[str, str]) -> api.NamedLink:
    cause, effect = names[link.source], names[link.target]
    return api.NamedLink(cause=cause, type=link.type, effect=effect, description=reason(link.reason), **sourced(link))


def _steps(common: Sequence[Chains]) -> list[Step]:
    return [step for _, trails in common for steps in trails for step in steps]
