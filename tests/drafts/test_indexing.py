import json

import pytest

from tests.drafts.support import edited, flat, linked, real_record, save
from tests.graph.sample import LAMP, WRECK
from timepoint_api.drafts import AlreadyPublic, PathTaken
from timepoint_api.errors import InvalidArguments, MissingScope, NotFound, TooLarge
from timepoint_graph.tdf import payload_hash


async def index(history, admin, record, **arguments):
    return await history.call("index_moment_from_tdf", admin, tdf_record=record, **arguments)


@pytest.mark.parametrize(
    ("name", "date"),
    [("clockchain", "9 April 1874"), ("bce-non-ascii", "2 August 212 BC"), ("flash", "3 October 1871")],
)
async def test_a_real_record_is_indexed_and_a_repeat_changes_nothing(history, admin, name, date):
    first, second = [await index(history, admin, real_record(name)) for _ in range(2)]

    assert (first["indexed"], first["result"]["status"], second["result"]["status"]) == (True, "created", "unchanged")
    assert (await history.call("get_moment", path=first["path"]))["date"] == date


@pytest.mark.parametrize("month", [6, "6", "June"])
async def test_the_flat_form_is_indexed_with_or_without_its_leading_slash(history, admin, month):
    record = flat(month=month, era=5, image_url="data:image/png;base64,AAAA")

    await index(history, admin, record | {"path": record["path"][1:]})

    found = await history.call("get_moment", path=record["path"])
    assert (found["name"], found["date"], found["image_url"]) == ("Regatta", "28 June 1890", None)


async def test_only_an_admin_indexes(history, ada):
    with pytest.raises(MissingScope):
        await index(history, ada, flat())


async def test_a_changed_payload_is_refused_and_nothing_is_stored(history, admin):
    record = real_record("clockchain") | {"id": flat()["path"]}
    record["payload"]["name"] = "Tampered"

    with pytest.raises(InvalidArguments, match="tdf_hash"):
        await index(history, admin, record)

    with pytest.raises(NotFound):
        await history.call("get_moment", admin, path=record["id"])


async def test_a_moment_too_large_to_read_back_is_refused(history, admin):
    with pytest.raises(TooLarge):
        await index(history, admin, flat(notes="x" * 50_000))


async def test_a_moment_is_replaced_only_when_told_to(history, admin):
    record = flat()
    await index(history, admin, record)

    with pytest.raises(PathTaken):
        await index(history, admin, record | {"name": "Rival"})
    assert (await history.call("get_moment", path=record["path"]))["name"] == "Regatta"

    assert (await index(history, admin, record | {"name": "Rival"}, replace=True))["result"]["status"] == "replaced"
    assert (await history.call("get_moment", path=record["path"]))["name"] == "Rival"


async def test_what_get_moment_gives_as_tdf_goes_back_in_unchanged(history, admin, ada):
    published = await save(history, ada, scene={"setting": "A quay"}, model="some-model", flash_id="f-2")
    await history.call("publish_moment", ada, path=published)

    for path in (WRECK.path, published, await save(history, ada, year=None)):
        record = await history.call("get_moment", ada, path=path, format="tdf")

        assert record["tdf_hash"] == payload_hash(record["payload"])
        assert (await index(history, admin, record))["result"]["status"] == "unchanged"


async def test_a_copy_at_another_path_leaves_the_original_alone(history, admin):
    record = await history.call("get_moment", path=WRECK.path, format="tdf")

    copy = await index(history, admin, edited(record, name="Second wreck") | {"id": flat()["path"]}, replace=True)

    assert (await history.call("get_moment", path=copy["path"]))["name"] == "Second wreck"
    assert (await history.call("get_moment", path=WRECK.path))["name"] == WRECK.name


async def test_a_private_record_becomes_its_owners_draft(history, admin, ada):
    path = (await index(history, admin, flat(visibility="private", created_by=ada.user)))["path"]

    assert (await history.call("list_my_moments", ada))["items"][0]["path"] == path
    with pytest.raises(NotFound):
        await history.call("get_moment", admin, path=path)


async def test_a_private_record_cannot_hide_a_public_moment(history, admin):
    with pytest.raises(AlreadyPublic):
        await index(history, admin, flat(path=LAMP.path, visibility="private"), replace=True)


async def test_publishing_never_overwrites_a_moment_that_took_the_path(history, admin, ada):
    path = await save(history, ada)
    await index(history, admin, flat(path=path))

    with pytest.raises(PathTaken):
        await history.call("publish_moment", ada, path=path)

    assert (await history.call("get_moment", path=path))["name"] == "Regatta"
    assert (await history.call("list_my_moments", ada, visibility="private"))["total"] == 1


async def test_a_records_links_are_kept_where_they_can_stand(history, admin):
    links = [{"source": source, "type": "causes", "target": "new"} for source in (WRECK.path, "/1/no/such")]
    links += [{"source": "new", "type": "causes", "target": LAMP.path}]

    indexed = await index(history, admin, json.dumps(flat(timepoint_mcp={"id": "new", "links": links})))

    assert indexed["result"]["links_left_out"] == ["/1/no/such", LAMP.path]
    assert await linked(history, admin, indexed["path"]) == {("caused_by", WRECK.path)}
