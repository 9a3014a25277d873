import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timepoint_graph.importing.event_dates import period_of
from timepoint_graph.importing.wikidata import read_instant


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ({"date": "October 14, 1066"}, "14 October 1066"),
        ({"date": "Dec 1192"}, "December 1192"),
        ({"date": "14 October 1066[1]"}, "14 October 1066"),
        ({"date": "1914 - present"}, "1914"),
        ({"year": "9", "date": "September"}, "September AD 9"),
        ({"date": "c. 383"}, "c. 383"),
        ({"date": "431-404 BC"}, "431 BC to 404 BC"),
        ({"date": "1914", "ended": "11 Nov 1918"}, "1914 to 11 November 1918"),
        ({"date": "2011", "ended": "present"}, "2011"),
        ({"year": "-44", "month": "March", "day": "15"}, "15 March 44 BC"),
        ({"year": "44", "era": "B.C.E.", "month": "3"}, "March 44 BC"),
        ({"year": "1066", "month": "10", "date": "14"}, "14 October 1066"),
        ({"year": "1066", "date": "14 October"}, "14 October 1066"),
        ({"year": "1066", "date": "1066-10-14"}, "14 October 1066"),
        ({"year": "1347", "month": "0", "day": "0"}, "1347"),
    ],
)
def test_dates_are_read_as_people_type_them(row, meant):
    assert str(period_of(row, None, from_wikidata=False)) == meant


@pytest.mark.parametrize(
    ("instant", "precision", "meant"),
    [
        ("1415-11-03T00:00:00Z", "", "25 October 1415"),
        ("-0043-03-13T00:00:00Z", "", "15 March 44 BC"),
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
    assert read_instant(day.isoformat(), "11").day_number == day.toordinal() + 1721425


async def test_a_wikidata_query_result_loads_in_the_services_own_json_form(graph):
    binding = {
        "item": {"type": "uri", "value": "http://www.wikidata.org/entity/Q188495"},
        "itemLabel": {"type": "literal", "xml:lang": "en", "value": "Battle of Agincourt"},
        "date": {"type": "literal", "value": "1415-11-03T00:00:00Z"},
        "coord": {"type": "literal", "value": "Point(2.14 50.46)"},
        "country": {"type": "uri", "value": "http://www.wikidata.org/entity/Q142"},
        "countryLabel": {"type": "literal", "value": "France"},
    }
    await graph.table(json.dumps({"head": {"vars": [*binding]}, "results": {"bindings": [binding]}}), "query.json")
    moment = await graph.only()
    assert moment.path == "/1415/october/25/-/france/-/-/battle-of-agincourt"
    assert (moment.id, moment.source.licence, moment.place.latitude) == ("wikidata:Q188495", "CC0-1.0", 50.46)
