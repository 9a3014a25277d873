import datetime
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timepoint_api.history.common import Calendar
from timepoint_graph.date_parsing import plain_date
from timepoint_graph.importing.doubtful_dates import read_doubtful_date
from timepoint_graph.importing.event_dates import dates_of
from timepoint_graph.importing.options import BadRow, RowContext
from timepoint_graph.importing.wikidata import read_instant
from timepoint_runtime.dates import Period


def read(row, context=None):
    date, ended, ongoing = dates_of(row, None, context or RowContext(), from_wikidata=False)
    return " to ".join(f"{each} {each.clock}".strip() for each in (date, ended) if each) + ", ongoing" * ongoing


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ({"date": "October 14, 1066"}, "14 October 1066"),
        ({"date": "Dec 1192"}, "December 1192"),
        ({"date": "14 October 1066[1]"}, "14 October 1066"),
        ({"date": "1914 - present"}, "1914, ongoing"),
        ({"year": "9", "date": "September"}, "September AD 9"),
        ({"date": "c. 383"}, "c. 383"),
        ({"date": "431-404 BC"}, "431 BC to 404 BC"),
        ({"date": "1914", "ended": "11 Nov 1918"}, "1914 to 11 November 1918"),
        ({"date": "2011", "ended": "present"}, "2011, ongoing"),
        ({"year": "-44", "month": "March", "day": "15"}, "15 March 44 BC"),
        ({"year": "44", "era": "B.C.E.", "month": "3"}, "March 44 BC"),
        ({"year": "1066", "month": "10", "date": "14"}, "14 October 1066"),
        ({"year": "1066", "date": "14 October"}, "14 October 1066"),
        ({"year": "1066", "date": "1066-10-14"}, "14 October 1066"),
        ({"year": "1347", "month": "0", "day": "0"}, "1347"),
        ({"year": "2011", "end_year": "Ongoing"}, "2011, ongoing"),
        ({"date": "since March 2011"}, "March 2011, ongoing"),
        ({"date": "2024-03-05T09:15:00-05:00"}, "5 March 2024 09:15 -05:00"),
        ({"date": "2024-03-05 14:12:30.250Z"}, "5 March 2024 14:12:30 UTC"),
        ({"date": "2024-03-05 09:15:00 +0530"}, "5 March 2024 09:15 +05:30"),
        ({"date": "2024-03-05T00:00:00+09:00"}, "5 March 2024 00:00 +09:00"),
        ({"date": "2024-03-05T00:00:00Z"}, "5 March 2024"),
        ({"date": "March 5, 2024 at 2 p.m. UTC"}, "5 March 2024 14:00 UTC"),
        ({"date": "2024-03-05 09:00-11:00"}, "5 March 2024 09:00 to 5 March 2024 11:00"),
        ({"date": "2024-03-05 09:00", "ended": "2024-03-05 11:00"}, "5 March 2024 09:00 to 5 March 2024 11:00"),
        ({"date": "2024-03-05", "time": "9:00", "ended": "1:30 PM"}, "5 March 2024 09:00 to 5 March 2024 13:30"),
        ({"date": "2024-03-05", "time": "09:00 - 11:00"}, "5 March 2024 09:00 to 5 March 2024 11:00"),
        ({"date": "2024-03-05", "ended": "2024-03-05"}, "5 March 2024"),
        ({"time": "2024-03-05 09:00"}, "5 March 2024 09:00"),
        ({"year": "1916", "month": "2", "end_month": "12"}, "February 1916 to December 1916"),
        ({"year": "27", "era": "BC", "ended": "AD 14"}, "27 BC to AD 14"),
        ({"date": "AD 3285"}, "3285"),
        ({"date": "3285-06-01"}, "1 June 3285"),
        ({"year": "3285", "era": "CE"}, "3285"),
        ({"year": "3285", "era": "BC"}, "3285 BC"),
        ({"date": "ABT 1809"}, "c. 1809"),
        ({"date": "EST MAY 1809"}, "c. May 1809"),
        ({"date": "CAL 1809"}, "c. 1809"),
        ({"date": "INT 1809 (the year of the flood)"}, "c. 1809"),
        ({"date": "Bef. 26 May 1776"}, "before 26 May 1776"),
        ({"date": "AFT 44 B.C."}, "after 44 BC"),
        ({"date": "BET 1850 AND 1860"}, "between 1850 and 1860"),
        ({"date": "between 1 and 3 July 1863"}, "between 1 July 1863 and 3 July 1863"),
        ({"date": "BET 1 FEB 1699/00 AND 1705"}, "between 1 February 1700 and 1705"),
        ({"date": "FROM 1850 TO 1860"}, "1850 to 1860"),
        ({"date": "TO 1860"}, "before 1860 to 1860"),
        ({"date": "1850", "ended": "BEF 1860"}, "1850 to before 1860"),
        ({"date": "11 Feb 1731/32"}, "11 February 1731/32"),
        ({"date": "February 11, 1731/2"}, "11 February 1731/32"),
        ({"year": "1731/32", "month": "2", "day": "11"}, "11 February 1731/32"),
        ({"date": "1731/32"}, "1731 to 1732"),
        ({"date": "@#DJULIAN@ 29 FEB 1700"}, "29 February 1700"),
    ],
)
def test_dates_are_read_as_people_type_them(row, meant):
    context = RowContext()
    assert (read(row, context), context.warnings) == (meant, [])


@pytest.mark.parametrize("text", ["11 Feb 1731/32", "JULIAN 11 FEB 1732", "11 February 1732 (O.S.)"])
def test_an_old_style_day_is_the_same_day_as_its_new_style_one(text):
    old, new = (dates_of({"date": each}, None, RowContext(), from_wikidata=False) for each in (text, "22 Feb 1732"))
    assert old.date.day_number == new.date.day_number


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"date": "3285"}, "day number.*write AD 3285"),
        ({"year": "3,285"}, "day number"),
        ({"date": "43831.75"}, "day number"),
        ({"date": "43,831"}, "day number"),
        ({"date": "2024-03-05 14:40", "ended": "2024-03-05 14:02"}, "ends before"),
        ({"date": "2024-03-05 22:00-02:00"}, "second time is unclear"),
        ({"date": "BET 1860 AND 1850"}, "ends before"),
        ({"date": "11 Feb 1731/35"}, "1731/35"),
        ({"date": "@#DHEBREW@ 1 TSH 5600"}, "Only the Julian and Gregorian"),
    ],
)
def test_a_date_that_cannot_be_trusted_is_refused_with_its_cause(row, cause):
    with pytest.raises(BadRow, match=cause):
        read(row)


@pytest.mark.parametrize(
    ("more", "warning"),
    [
        ({"ended": "soon"}, "its end. 'soon'"),
        ({"ended": "3290"}, "its end. '3290': This looks like a spreadsheet's day number"),
        ({"time": "dawn"}, "its time. 'dawn'"),
        ({"time": "25:00"}, "its time. '25:00'"),
    ],
)
def test_an_end_or_a_time_that_cannot_be_read_is_left_out_with_a_warning(more, warning):
    context = RowContext()
    assert read({"date": "28 Dec 1908", **more}, context) == "28 December 1908"
    assert [warning in each for each in context.warnings] == [True]


@pytest.mark.parametrize(
    ("instant", "precision", "meant"),
    [
        ("1415-11-03T00:00:00Z", "", "1415"),
        ("-0043-03-13T00:00:00Z", "", "March 44 BC"),
        ("0250-06-10T00:00:00Z", "", "10 June 250"),
        ("-0500-01-01T00:00:00Z", "7", "c. 500 BC"),
        ("-0052-01-01T00:00:00Z", "", "53 BC"),
        ("0000-01-01T00:00:00Z", "", "1 BC"),
        ("1937-12-01T00:00:00Z", "", "December 1937"),
        ("1863-01-01T00:00:00Z", "11", "1 January 1863"),
        ("1944-10-21T00:00:00Z", "", "21 October 1944"),
    ],
)
def test_wikidata_dates_are_read_for_what_they_mean(instant, precision, meant):
    assert str(read_instant(instant, precision)) == meant


@given(st.dates(max_value=datetime.date(1600, 1, 1)))
def test_turning_a_gregorian_day_into_a_julian_one_keeps_the_day(day):
    assert read_instant(day.isoformat(), "11", Calendar.JULIAN).day_number == day.toordinal() + 1721425


async def test_a_wikidata_query_result_loads_in_the_services_own_json_form(graph):
    binding = {
        "item": {"type": "uri", "value": "http://www.wikidata.org/entity/Q188495"},
        "itemLabel": {"type": "literal", "xml:lang": "en", "value": "Battle of Agincourt"},
        "date": {"type": "literal", "value": "1415-11-03T00:00:00Z"},
        "calendar": {"type": "uri", "value": "http://www.wikidata.org/entity/Q1985786"},
        "coord": {"type": "literal", "value": "Point(2.14 50.46)"},
        "country": {"type": "uri", "value": "http://www.wikidata.org/entity/Q142"},
        "countryLabel": {"type": "literal", "value": "France"},
    }
    await graph.table(json.dumps({"head": {"vars": [*binding]}, "results": {"bindings": [binding]}}), "query.json")
    moment = await graph.only()
    assert moment.path == "/1415/october/25/-/france/-/-/battle-of-agincourt"
    assert (moment.id, moment.source.licence, moment.place.latitude) == ("wikidata:Q188495", "CC0-1.0", 50.46)


ITEM = "http://www.wikidata.org/entity/Q"


async def test_an_early_wikidata_day_keeps_both_readings_until_another_source_settles_it(graph):
    await graph.table(f"item,itemLabel,date\n{ITEM}1,Battle of Castillon,1453-07-17T00:00:00Z")
    date = (await graph.only()).date
    assert [*map(str, (date, *date.readings))] == ["July 1453", "8 July 1453", "17 July 1453"]

    await graph.table("name,date\nBattle of Castillon,17 July 1453", "mine.csv")
    moment = await graph.only()
    assert (str(moment.date), moment.date.readings, moment.disputed) == ("17 July 1453", (), False)


@pytest.mark.parametrize(
    ("instant", "calendar", "meant", "is_known"),
    [
        ("1645-06-14", "", "14 June 1645", False),
        ("1645-06-24", "proleptic Julian calendar", "14 June 1645", True),
        ("1645-06-24", f"{ITEM}1985727", "24 June 1645", True),
        ("1453-07-17", f"{ITEM}1985727", "17 July 1453", False),
        ("1944-06-06", "", "6 June 1944", True),
    ],
)
async def test_a_wikidata_days_calendar_is_known_only_where_it_can_be(graph, instant, calendar, meant, is_known):
    await graph.table(f"item,itemLabel,date,calendar\n{ITEM}1,A battle,{instant}T00:00:00Z,{calendar}")
    date = (await graph.only()).date
    assert (str(date), date.calendar_known) == (meant, is_known)


async def test_an_unknown_value_or_a_bad_coordinate_costs_only_its_field(graph):
    unknown = "http://www.wikidata.org/.well-known/genid/0a1b2c"
    table = (
        f"item,itemLabel,date,endTime,coord\n{ITEM}1,Siege,1950-05-02,{unknown},Point(2 50)\n"
        f"{ITEM}2,Raid,1951-05-02,,Point(2 500)\n{ITEM}3,Landing,1969-07-20,,<{ITEM}405> Point(23 1)\n"
        f"{ITEM}4,Riot,{unknown},,\n"
    )
    assert await graph.table(table) == (3, 0, 1)
    kept = {each.name: (each.ended, each.place.latitude) for each in await graph.moments()}
    assert kept == {"Siege": (None, 50), "Raid": (None, None), "Landing": (None, None)}
    said = ["2: Kept without its end", "3: Kept without its coordinates", "4: Kept without its coord", "5: Wikidata"]
    assert all(f"line {words}" in message for words, message in zip(said, graph.messages, strict=True))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("telling", "meant"), [("20/06/1895,", "8 June 1783"), ("1890,06/20/1895", "6 August 1783")])
async def test_a_file_settles_its_own_day_order_whatever_the_order_of_its_rows(graph, step, telling, meant):
    rows = ["Laki,08/06/1783,", f"Canal,{telling}"][::step]
    assert await graph.table("\n".join(["name,date,ended", *rows])) == (2, 0, 0)
    assert {each.name: str(each.date) for each in await graph.moments()}["Laki"] == meant


async def test_dates_written_both_ways_round_settle_nothing(graph):
    assert await graph.table("name,date\nA,20/06/1895\nLaki,08/06/1783\nB,06/21/1896") == (2, 0, 1)
    assert "line 2 (20/06/1895) has the day first, but line 4 (06/21/1896) has the month first" in graph.messages[0]
    assert "line 3: '08/06/1783'" in graph.messages[1]


async def test_a_date_with_other_separators_settles_nothing(graph):
    assert await graph.table("name,date\nA,20.06.1895\nLaki,08/06/1783") == (1, 0, 1)


async def test_times_are_shown_and_ordered_by_instant(graph):
    await graph.table(
        "name,date,ended\nDeploy,2024-03-05T09:15:00-05:00,2024-03-05T09:45:00-05:00\nAlert,2024-03-05T14:12:30Z,"
    )
    listed = (await graph.gateway.call("get_timeline", period="5 March 2024"))["items"]
    assert [(each["name"], each["time"]) for each in listed] == [("Alert", "14:12:30 UTC"), ("Deploy", "09:15 -05:00")]
    assert (await graph.gateway.call("get_moment", path=listed[1]["path"]))["ended"] == "5 March 2024 09:45 -05:00"


async def test_two_events_of_one_name_and_day_at_other_hours_stay_apart(graph):
    await graph.table("name,date\nOutage,2024-03-05 09:00-10:00")
    await graph.table("name,date\nOutage,2024-03-05 14:00-15:00")
    assert len(await graph.moments()) == 2


async def test_rows_that_release_301145a_read_differently_are_corrected_and_not_doubled(graph):
    """export.jsonl is what that release made of events.csv."""
    released = Path(__file__).with_name("released")
    await graph.load(released / "export.jsonl")
    before = {moment.id: moment.path for moment in await graph.moments()}

    assert await graph.load(released / "events.csv", source="old") == (8, 0, 1)

    after = await graph.moments()
    assert len(after) == len(before) == 9
    assert all(before[moment.id] in (moment.path, *moment.former_paths) for moment in after)
    dates = {moment.name: f"{moment.date} {moment.date.clock}".strip() for moment in after}
    assert [dates[name] for name in ("Deploy", "A long battle", "Mill built")] == [
        "5 March 2024 09:15:30 -05:00",
        "21 February 1916 07:15",
        "between 1850 and 1860",
    ]


@given(
    st.sampled_from(["{year}", "{year:04}-{month:02}-{day:02}", "{day} {name} {year}", "{day:02} {name} {year:03}"]),
    st.fixed_dictionaries(
        {
            "year": st.integers(0, 2200),
            "month": st.integers(0, 13),
            "day": st.integers(0, 32),
            "name": st.sampled_from(["Feb", "SEPT", "October", "bc", "to"]),
        }
    ),
    st.sampled_from([None, *Calendar]),
)
def test_the_quick_reading_of_a_plain_date_is_the_full_one(form, parts, calendar):
    if date := plain_date(text := form.format(**parts), calendar):
        assert read_doubtful_date(text, calendar=calendar) == Period(date, date)


def test_the_usual_forms_of_a_date_are_plain():
    dates = map(plain_date, ("1066", "1066-10-14", "14 Oct 1066", "45000", "31 Feb 1066"))
    assert [*map(str, dates)] == ["1066", "14 October 1066", "14 October 1066", "None", "None"]
