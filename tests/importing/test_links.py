import pytest

from timepoint_graph.importing import importer, staging

EVENTS = "id,name,date\n1,Drought,1200\n2,Famine,June 1201\n3,Revolt,1201\n4,Famine,1300\n"


@pytest.mark.parametrize(
    "row", ["1,,2", "2,Caused by,1", "Drought,led to,/1201/june/-/-/-/-/-/famine", "drought,causes,2"]
)
async def test_a_links_ends_may_be_ids_names_or_paths(graph, row):
    await graph.table(EVENTS)
    assert await graph.table(f"Source,Type,Target,Reason\n{row},<p>No <b>harvest</b>.</p>", "links.csv") == (1, 0, 0)
    [link] = await graph.links()
    assert (*link.key, link.reason) == ("row:1@events", "causes", "row:2@events", "No harvest.")


async def test_each_bad_link_says_why(graph):
    links = "cause,effect,type\n2,3,\nPlague,3,\n1,Famine,\n3,1,\n1,1,\n1,3,likes\n1,,\n"
    assert await graph.load(graph.file("links.csv", links), graph.file("events.csv", EVENTS)) == (5, 0, 6)
    said = "\n".join(graph.messages)
    for reason in ("3: No moment", "4: 'Famine' could be", "5: The dates", "6: Both ends", "7: 'likes'", "8: A link"):
        assert f"line {reason}" in said


async def test_links_that_do_not_fit_in_memory_keep_their_files_lines_and_ends(graph, monkeypatch):
    monkeypatch.setattr(staging, "_ENDS_IN_MEMORY", 1)
    monkeypatch.setattr(importer, "_READ_AT_ONCE", 2)
    monkeypatch.setattr(importer, "_LINKS_AT_ONCE", 2)
    await graph.table(EVENTS)
    files = graph.file("one.csv", "from,to\n1,2\n3,9\n1,3\n"), graph.file("other.csv", "from,to\n2,4\n4,1\n1,4\n1,9\n")
    assert await graph.load(*files) == (4, 0, 3)
    assert [(link.source[4], link.target[4]) for link in await graph.links()] == [*zip("1112", "2344", strict=True)]
    assert [message.removeprefix(f"{graph.folder}/")[:28] for message in graph.messages] == [
        "one.csv, line 3: No moment h",
        "other.csv, line 3: The dates",
        "other.csv, line 5: No moment",
    ]


async def test_a_dry_run_counts_as_the_real_one_does_and_stores_nothing(either_graph):
    graph = either_graph
    files = graph.file("events.csv", EVENTS), graph.file("links.csv", "from,to\n1,2\n1,9\n")
    assert await graph.load(*files, dry_run=True) == (5, 0, 1)
    assert await graph.moments() == []
    assert (await graph.gateway.call("graph_stats"))["total_moments"] == 0
    assert await graph.load(*files) == (5, 0, 1)
    assert await graph.load(*files) == (0, 5, 1)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2024-03-05 14:02", "2024-03-05 14:40"),
        ("2024-03-05 14:02:10", "2024-03-05 14:02:40"),
        ("2024-03-05T14:12:30Z", "2024-03-05T09:15:00-05:00"),
        ("BEF 1850", "AFT 1860"),
    ],
)
async def test_times_count_for_cause_and_effect(graph, earlier, later):
    await graph.table(f"name,date\nDeploy,{earlier}\nRollback,{later}")
    assert await graph.table("cause,effect\nRollback,Deploy\nDeploy,Rollback", "links.csv") == (1, 0, 1)
    assert "line 2: The dates rule it out" in graph.messages[0]


@pytest.mark.parametrize("row", ["2,part_of,1", "2,Part of,1", "2,isPartOf,1", "1,has_part,2", "1,has part(s),2"])
async def test_a_part_is_linked_to_its_whole_from_either_end(graph, row):
    await graph.table(EVENTS)
    await graph.table(f"from,type,to\n{row}", "links.csv")
    assert [link.key for link in await graph.links()] == [("row:2@events", "part_of", "row:1@events")]


async def test_parts_that_share_a_transaction_keep_the_fuller_repeat_and_are_undone(either_graph, monkeypatch):
    for name, size in (("_READ_AT_ONCE", 70), ("_EVENTS_AT_ONCE", 110), ("_LINKS_AT_ONCE", 110)):
        monkeypatch.setattr(importer, name, size)
    graph = either_graph
    events = "".join(f"{n},Fair {n},{1500 + n}\n" for n in range(250))
    links = "".join(f"0,{n},\n" for n in range(1, 250))
    files = (
        graph.file("fairs.csv", f"id,name,date\n{events}7,Fair 7,1507\n"),
        graph.file("links.csv", f"from,to,reason\n{links}0,3,It drew a crowd.\n"),
    )
    assert await graph.load(*files) == (499, 1, 1)
    assert sorted(moment.link_count for moment in await graph.moments()) == [*[1] * 249, 249]
    assert [link.target for link in await graph.links() if link.reason] == ["row:3@fairs"]
    await graph.undo(graph.batch)
    assert await graph.claims() == await graph.moments() == []
