import asyncio
import json
import re

import pytest

from tests.drafts.support import linked, save
from tests.graph.sample import DIARY, GRANARY, LAMP, STORM, WRECK
from tests.support.gateway import key_of
from timepoint_api.drafts import AlreadyPublic
from timepoint_api.errors import NotFound, Refusal

SCENE = {
    "setting": "A headland",
    "narrative": "Smoke drifts.\n\nA boat turns.",
    "characters": [{"name": "Maren Holt", "role": "keeper", "description": "Patient"}],
    "dialogue": [{"speaker": "Maren Holt", "text": "Stand clear."}],
    "sources": ["The harbour log"],
}


def caused_by(path):
    return {"path": path, "relation": "caused_by", "reason": "It followed from that."}


async def test_an_owner_reads_searches_and_lists_a_draft(history, ada):
    path = await save(history, ada, name="Xebec sighted", scene=SCENE, figures=["Maren Holt"], flash_id="f-1")

    moment = await history.call("get_moment", ada, path=path)
    found = await history.call("search_moments", ada, query="xebec")
    timeline = await history.call("get_timeline", ada, period="1870")
    mine = await history.call("list_my_moments", ada)

    assert (moment["visibility"], moment["model_written"], moment["scene"]) == ("private", True, SCENE)
    assert (moment["flash_timepoint_id"], moment["figures"]) == ("f-1", ["Maren Holt"])
    assert [item["path"] for item in found["items"]] == [item["path"] for item in mine["items"]] == [path]
    assert path in [item["path"] for item in timeline["items"]]


@pytest.mark.parametrize("tool", ["get_moment", "get_connections", "explore_graph", "publish_moment", "delete_draft"])
async def test_to_another_user_a_draft_is_exactly_as_if_it_did_not_exist(history, ada, bob, tool):
    path = await save(history, ada)
    with pytest.raises(NotFound) as hidden:
        await history.call(tool, bob, path=path)

    await history.call("delete_draft", ada, path=path)

    with pytest.raises(NotFound) as absent:
        await history.call(tool, bob, path=path)
    assert hidden.value.to_wire() == absent.value.to_wire()


async def test_saving_again_makes_nothing_new_even_after_a_deletion(history, ada, bob):
    [path] = set(await asyncio.gather(*(save(history, ada, idempotency_key="job") for _ in range(4))))
    assert (await history.call("list_my_moments", ada))["total"] == 1
    assert await save(history, bob, idempotency_key="job") != path

    await history.call("delete_draft", ada, path=path)

    assert await save(history, ada, idempotency_key="job") == path
    assert (await history.call("list_my_moments", ada))["items"] == []


@pytest.mark.parametrize(
    ("fields", "start", "date"),
    [
        ({"year": -44, "month": 3, "day": 15, "time_of_day": "9:05"}, "/-44/march/15/0905/england/", "15 March 44 BC"),
        ({"time_of_day": "dusk"}, "/1870/june/2/-/england/cornwall/saltmere/signal-gun-fired-", "2 June 1870"),
        ({"month": 2, "day": 30}, "/1870/february/-/-/", "February 1870"),
        ({"year": None, "place": ""}, "/-/-/-/-/-/-/-/signal", "undated"),
        ({"name": "Бородино", "place": "Москва, Россия"}, "/1870/june/2/-/rossiya/-/moskva/borodino-", "2 June 1870"),
        ({"name": "../\0?", "place": ",,", "year": 10**12}, "/-/-/-/-/-/-/-/moment-", "undated"),
    ],
)
async def test_any_scene_gets_a_sound_path_and_can_be_published(history, ada, fields, start, date):
    path = await save(history, ada, **fields)

    await history.call("publish_moment", ada, path=path)

    assert path.startswith(start)
    assert re.fullmatch("(/[a-z0-9-]+){8}", path)
    assert (await history.call("get_moment", path=path))["date"] == date


async def test_a_long_scene_is_cut_to_fit_and_an_inline_image_is_dropped(history, ada):
    scene = SCENE | {"narrative": "wave " * 20_000, "dialogue": [{"speaker": "A", "text": "ho " * 500}] * 100}
    path = await save(history, ada, scene=scene, image_url="data:image/png;base64,AAAA")

    for form in ("default", "tdf"):
        text = json.dumps(await history.call("get_moment", ada, path=path, format=form))
        assert "wave wave" in text
        assert "base64" not in text


async def test_a_draft_keeps_only_links_that_its_owner_can_see_and_the_dates_allow(history, ada):
    proposals = [caused_by(path) for path in (WRECK.path, LAMP.path, "/1800/no/such", "../stats")]
    proposals += [{"path": DIARY.path, "relation": "causes", "reason": "Not theirs."}]

    path = await save(history, ada, links=proposals)

    assert await linked(history, ada, path) == {("caused_by", WRECK.path)}
    assert path not in json.dumps(await history.call("get_connections", key_of("ada"), path=DIARY.path))


async def test_a_scene_of_a_known_moment_takes_its_date_and_place(history, ada):
    path = await save(history, ada, year=None, place="", depicts=GRANARY.path)

    moment = await history.call("get_moment", ada, path=path)

    assert (moment["date"], moment["city"]) == ("2 August 212 BC", "Syracuse")
    assert [edge["target"] for edge in moment["edges"]] == [GRANARY.path]


async def test_an_owner_walks_through_their_draft_and_nobody_else_does(history, ada, bob):
    path = await save(history, ada, links=[caused_by(GRANARY.path), caused_by(STORM.path)])

    async def reach(user):
        walk = await history.call("traverse_moments", user, path=GRANARY.path, edge_types="causes")
        chain = await history.call("find_path", user, from_path=GRANARY.path, to_path=STORM.path)
        return [node["id"] for node in walk["nodes"]], chain["hops"]

    assert await reach(ada) == ([GRANARY.path, path, STORM.path], 2)
    assert await reach(bob) == ([GRANARY.path], 0)


async def test_publishing_shows_a_moment_with_its_scene_and_links_and_can_be_repeated(history, ada, bob):
    path = await save(history, ada, name="Quern raised", scene=SCENE, links=[caused_by(WRECK.path)])
    assert ("causes", path) not in await linked(history, bob, WRECK.path)
    assert (await history.call("search_moments", bob, query="quern"))["items"] == []

    answers = [await history.call("publish_moment", ada, path=path[1:]) for _ in range(2)]

    moment = await history.call("get_moment", bob, path=path)
    assert answers == [{"path": path[1:], "visibility": "public", "published": True}] * 2
    assert (moment["visibility"], moment["scene"], moment["model_written"]) == ("public", SCENE, True)
    assert moment["edges"][0]["description"] == "It followed from that."
    assert ("causes", path) in await linked(history, bob, WRECK.path)
    assert (await history.call("search_moments", ada, query="quern"))["total"] == 1


async def test_a_link_between_two_drafts_shows_only_once_both_are_public(history, ada, bob):
    cause = await save(history, ada, year=1800)
    effect = await save(history, ada, year=1830, links=[caused_by(cause)])

    await history.call("publish_moment", ada, path=effect)
    assert await linked(history, bob, effect) == set()
    assert await linked(history, ada, effect) == {("caused_by", cause)}

    await history.call("publish_moment", ada, path=cause)
    assert await linked(history, bob, effect) == {("caused_by", cause)}


async def test_nobody_publishes_or_deletes_what_is_not_theirs(history, bob):
    for tool in ("publish_moment", "delete_draft"):
        with pytest.raises(NotFound):
            await history.call(tool, bob, path=DIARY.path)
        with pytest.raises(Refusal, match="not yours"):
            await history.call(tool, bob, path=WRECK.path)


async def test_a_write_needs_the_exact_path(history, ada):
    await save(history, ada, name="Kittiwake count")

    with pytest.raises(NotFound):
        await history.call("publish_moment", ada, path="Kittiwake count")


async def test_deleting_a_draft_takes_its_links_and_a_published_moment_stays(history, ada):
    draft, published = [await save(history, ada, links=[caused_by(WRECK.path)]) for _ in range(2)]
    await history.call("publish_moment", ada, path=published)

    assert await history.call("delete_draft", ada, path=draft) == {"path": draft, "deleted": True}

    assert ("causes", draft) not in await linked(history, ada, WRECK.path)
    with pytest.raises(AlreadyPublic):
        await history.call("delete_draft", ada, path=published)


async def test_my_moments_are_listed_newest_first_in_pages_and_by_visibility(history, ada):
    first, second, third = [await save(history, ada) for _ in range(3)]
    await history.call("publish_moment", ada, path=second)

    async def listed(**arguments):
        page = await history.call("list_my_moments", ada, **arguments)
        return [item["path"] for item in page["items"]], page["total"], page["next_offset"]

    assert await listed(limit=2) == ([third, second], 3, 2)
    assert await listed(offset=2) == ([first], 3, None)
    assert await listed(visibility="private") == ([third, first], 2, None)
