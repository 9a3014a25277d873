"""What is stored must stay readable. A change to tokens, keys or records needs a new version."""

from dataclasses import replace

from sqlalchemy import delete

from tests.graph.sample import LINKS, MOMENTS, WRECK, graph_of, link, moment, names
from tests.support.commands import command
from timepoint_graph import tables
from timepoint_graph.claims.claim import Citation, LinkClaim, MomentClaim
from timepoint_graph.claims.matching import keys_of
from timepoint_graph.moments import Source
from timepoint_graph.paths import slug
from timepoint_graph.search.profile import NAME, profile_of, wording_of
from timepoint_graph.search.words import stem
from timepoint_graph.storage import records
from timepoint_graph.storage.claims import digest
from timepoint_graph.storage.reindexing import INDEX_VERSION
from timepoint_graph.storage.repository import GraphRepository
from timepoint_graph.storage.token_index import entries
from timepoint_graph.storage.tokens import tokens_of

SAMPLE = moment(
    "Zoë's Crossings of the Æsir",
    "2 August 1812 to 1813",
    "Syracuse, Sicily, Italy",
    summary="Armies were marching generously.",
    figures=("Napoléon III",),
    aliases=("WWII dying skies",),
    tags=("universities",),
    importance=0.6,
)


def test_the_search_tokens_are_those_of_this_index_version():
    assert (INDEX_VERSION, " ".join(sorted(tokens_of(SAMPLE, wording_of(SAMPLE)).split()))) == (
        2,
        "3 aesir armi cross d_8_2 die europ generous is_lasting is_well_known itali march n_aesir n_cross n_die n_sky "
        "n_war n_world n_wwii n_zoe napoleon p_europ p_itali p_r_eurasia p_r_europe p_r_mediterranean "
        "p_r_southern_europe p_sicili p_syracus s_d87f7e0c sicili sky syracus "
        "universiti war world wwii y_101 y_1018 y_10181 y_101812 zoe",
    )


def test_the_match_keys_are_those_of_this_index_version():
    assert (INDEX_VERSION, digest("name wreck petrel"), sorted(keys_of(MomentClaim("test", WRECK)).filed)) == (
        2,
        9043083091843655344,
        [
            *("day wreck petrel 2404023", "day wreck petrel 2404035"),
            *("name wreck petrel", "point wreck petrel 1869", "title 18691121"),
        ],
    )


def test_claims_are_stored_as_this_version_has_them():
    storm = replace(moment("Storm", "1869", "Peru"), path="/storm")
    of_moment = MomentClaim("import:log", storm, 10, pinned_to="test:gale")
    of_link = LinkClaim("import:log", link(storm, "causes", WRECK, "Wind."), Source("Log"), citation=Citation("Log"))
    stored = (
        '{"v":2,"origin":"import:log","moment":{"id":"test:storm","path":"/storm","name":"Storm","date":{"year":1869},'
        '"source":{"name":"test","licence":"CC0"},"place":{"country":"Peru"}},"rank":10,"pinned_to":"test:gale"}',
        '{"v":2,"origin":"import:log","link":{"source":"test:storm","type":"causes","target":"test:wreck-of-the-petrel",'
        '"reason":"Wind."},"source":{"name":"Log"},"citation":{"title":"Log"}}',
    )

    assert (records.claim_record(of_moment), records.claim_record(of_link)) == stored
    assert (records.read_moment_claim(stored[0]), records.read_link_claim(stored[1])) == (of_moment, of_link)


async def test_a_lost_index_is_rebuilt_by_the_command_and_an_old_one_at_start_up(new_database):
    environment = await new_database()

    async def lose_index(history, version):
        async with GraphRepository(history.runtime.database).writing() as writer:
            for table in (entries, tables.counts, tables.vocabulary):
                await writer.connection.execute(delete(table))
            await writer.remember("index version", str(version))
        assert (await history.call("search_moments", query="brig"))["items"] == []

    async def assert_whole(history):
        assert names((await history.call("search_moments", query="brigg"))["items"]) == [WRECK.name]
        assert await history.call("graph_stats") == stats

    async with graph_of(environment, MOMENTS, LINKS) as history:
        stats = await history.call("graph_stats")
        await lose_index(history, INDEX_VERSION)
        assert (await command(environment, "reindex")).stdout == f"{len(MOMENTS)} moments were indexed.\n"
        await assert_whole(history)
        await lose_index(history, INDEX_VERSION - 1)
    async with graph_of(environment) as restarted:
        await assert_whole(restarted)


def test_the_index_has_the_words_that_ranking_sees():
    apart = moment("War of the world", "1900", summary="It was the first", tags=("world war", "one"))
    for each in (SAMPLE, apart, *MOMENTS):
        wording, profile = wording_of(each), profile_of(each)
        assert tuple(wording.words) == profile.words
        assert {*map(stem, wording.in_names)} == {root for root, how in profile.strengths.items() if how == NAME}


def test_a_long_slug_ends_with_a_whole_word_unless_no_slug_could_hold_that_word():
    assert slug(f"{'a' * 30} {'b' * 29} c") == f"{'a' * 30}-{'b' * 29}"
    assert slug(f"{'a' * 30} {'b' * 30}") == "a" * 30
    assert slug(f"{'a' * 30} {'b' * 61}") == f"{'a' * 30}-{'b' * 29}"
