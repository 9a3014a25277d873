import zoneinfo
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.scheduling.world import MONDAY_TEN
from timepoint_api.errors import InvalidArguments, Refusal
from timepoint_api.scheduling.bookings import SlotUnavailable
from timepoint_api.scheduling.pages import PageSettings
from timepoint_runtime import zones
from timepoint_scheduling.booking.slots import slots_on
from timepoint_scheduling.booking.spans import local

EVERY_DAY = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


def daily(start, end):
    return [{"days": EVERY_DAY, "start": start, "end": end}]


def page_in(zone, start, end):
    return PageSettings(handle="h", display_name="H", timezone=zone, weekly_hours=daily(start, end))


def clock_times(starts):
    return [start[11:16] for start in starts]


@pytest.mark.parametrize(
    ("first_day", "expected"),
    [
        ("2027-03-13", ["2027-03-13T09:00:00-05:00", "2027-03-14T09:00:00-04:00", "2027-03-15T09:00:00-04:00"]),
        ("2027-11-06", ["2027-11-06T09:00:00-04:00", "2027-11-07T09:00:00-05:00", "2027-11-08T09:00:00-05:00"]),
    ],
)
async def test_nine_is_still_nine_on_and_after_the_day_that_clocks_change(world, gus, first_day, expected):
    host = await world.host(timezone="America/New_York", weeklyHours=daily("09:00", "10:00"), horizonDays=365)
    assert await gus.slots(host, days=3, **{"from": first_day}) == expected


async def test_a_guest_sees_the_gap_narrow_when_only_their_clocks_change(world, gus):
    host = await world.host(weeklyHours=[{"days": ["Friday"], "start": "15:00", "end": "16:00"}])
    assert await gus.slots(host, timezone="New York", days=28, **{"from": "2027-03-10"}) == [
        "2027-03-12T09:00:00-05:00",
        "2027-03-19T10:00:00-04:00",
        "2027-03-26T10:00:00-04:00",
        "2027-04-02T09:00:00-04:00",
    ]


@pytest.mark.parametrize(
    ("zone", "in_utc"), [("Asia/Kolkata", ["03:30", "04:30"]), ("Asia/Kathmandu", ["03:15", "04:15"])]
)
async def test_slots_are_on_the_hour_of_the_host_and_not_of_utc(world, gus, zone, in_utc):
    host = await world.host(timezone=zone, weeklyHours=daily("9:00", "11:00"))
    monday = {"from": "2027-03-08", "days": 1}
    assert clock_times(await gus.slots(host, **monday)) == ["09:00", "10:00"]
    assert clock_times(await gus.slots(host, timezone="UTC", **monday)) == in_utc


def test_in_every_zone_the_days_around_a_clock_change_keep_the_hosts_hours():
    days_checked = 0
    for zone in zones.countries_by_zone():
        for change in zones.clock_changes(zone, 2027):
            for offset in (-1, 0, 1):
                day = local(change.at, zone).date() + timedelta(days=offset)
                starts = [local(slot.start, zone) for slot in slots_on(day, page_in(zone, "09:00", "12:00"), 60)]
                assert [f"{start:%F %R}" for start in starts] == [f"{day} {hour:02}:00" for hour in (9, 10, 11)]
                days_checked += 1
    assert days_checked > 500


@pytest.mark.parametrize(
    ("zone", "day", "expected"),
    [
        ("America/New_York", date(2027, 3, 14), ["00:00-0500", "01:00-0500", "03:00-0400"]),
        ("America/New_York", date(2027, 11, 7), ["00:00-0400", "01:00-0400", "02:00-0500", "03:00-0500"]),
        ("America/Santiago", date(2027, 9, 5), ["01:00-0300", "02:00-0300", "03:00-0300"]),
    ],
)
def test_a_skipped_hour_is_not_offered_and_a_repeated_one_is_offered_once(zone, day, expected):
    slots = slots_on(day, page_in(zone, "00:00", "04:00"), 60)
    assert [f"{local(slot.start, zone):%R%z}" for slot in slots] == expected
    assert {slot.minutes for slot in slots} == {60}


def test_hours_that_overlap_offer_each_start_once_and_until_the_later_closing():
    hours = daily("10:00", "13:00") + daily("09:00", "11:30") + daily("09:30", "11:30")
    page = PageSettings(handle="h", display_name="H", timezone="UTC", weekly_hours=hours)
    starts = [f"{slot.start:%R}" for slot in slots_on(date(2027, 3, 8), page, 60)]
    assert starts == ["09:00", "09:30", "10:00", "10:30", "11:00", "12:00"]


def test_the_machines_own_zone_files_are_never_read(tmp_path):
    (tmp_path / "Africa").mkdir()
    (tmp_path / "Africa/Lagos").write_text("stale")
    zones.rules.cache_clear()
    zoneinfo.ZoneInfo.clear_cache()
    zoneinfo.reset_tzpath([tmp_path])
    try:
        [slot] = slots_on(date(2027, 1, 4), page_in("Africa/Lagos", "09:00", "10:00"), 60)
    finally:
        zoneinfo.reset_tzpath()
    assert slot.start == datetime(2027, 1, 4, 8, tzinfo=UTC)


@pytest.mark.parametrize("invented", ["Asia/Mumbai_City", "Mars/Olympus", "Europe", "../zone.tab"])
async def test_an_invented_zone_is_never_stored_so_lists_keep_working(hedy, gus, invented):
    booking_id = await gus.requests(hedy)
    attempts = [
        (hedy, "update_booking_page", {}),
        (gus, "request_booking", {"handle": hedy.handle, "start": "2027-03-09T10:00+01:00"}),
        (gus, "reschedule_booking", {"bookingId": booking_id, "start": "2027-03-09T10:00+01:00"}),
    ]
    for user, tool, arguments in attempts:
        with pytest.raises(Refusal) as refused:
            await user.do(tool, timezone=invented, **arguments)
        assert refused.value.code == "unresolved_location"
    [listed] = (await hedy.call("list_booking_requests"))["bookings"]
    assert [listed["time"][side]["timezone"] for side in ("host", "guest")] == ["Europe/Berlin", "America/New_York"]


async def test_notice_weekends_days_off_and_the_horizon_all_hold(world, gus):
    host = await world.host(noticeMinutes=150, daysOff=["2027-03-08"], horizonDays=4)
    starts = await gus.slots(host)
    assert starts[:2] == ["2027-03-05T16:00:00+01:00", "2027-03-09T09:00:00+01:00"]
    assert starts[-1] == "2027-03-09T16:00:00+01:00"
    for closed, why in [
        ("2027-03-05T10:00", "has passed"),
        ("2027-03-05T15:00", "150 minutes of notice"),
        ("2027-03-06T10:00", "not one of"),
        ("2027-03-08T10:00", "not one of"),
        ("2027-03-09T10:10", "not one of"),
        ("2027-03-10T10:00", "4 days ahead"),
    ]:
        with pytest.raises(SlotUnavailable, match=why):
            await gus.requests(host, closed, timezone="Europe/Berlin")


async def test_buffers_keep_meetings_apart(world, gus):
    host = await world.host(stepMinutes=15, bufferBeforeMinutes=5, bufferAfterMinutes=10)
    await gus.books(host, MONDAY_TEN)
    starts = await gus.slots(host, durationMinutes=30, limit=3, **{"from": "2027-03-08"})
    assert clock_times(starts) == ["09:00", "09:15", "11:15"]


async def test_a_meeting_that_the_host_attends_as_a_guest_is_not_offered(world, hedy, gus):
    await hedy.books(await world.host("otto"), MONDAY_TEN)
    assert clock_times(await gus.slots(hedy, limit=2, **{"from": "2027-03-08"})) == ["09:00", "11:00"]


async def test_paging_with_next_from_gives_every_time_once(hedy, gus):
    seen, start = [], "2027-03-08"
    for _ in range(3):
        found = await gus.call("find_host_slots", handle=hedy.handle, limit=5, **{"from": start})
        seen, start = seen + [slot["start"] for slot in found["slots"]], found["nextFrom"]
        assert found["truncated"]
    assert seen == await gus.slots(hedy, limit=15, **{"from": "2027-03-08"})


async def test_a_search_that_finds_nothing_points_to_the_next_open_time(hedy, gus):
    found = await gus.call("find_host_slots", handle=hedy.handle, days=2, **{"from": "2027-03-06"})
    assert (found["slots"], found["nextFrom"]) == ([], "2027-03-08T09:00:00+01:00")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"weeklyHours": daily("22:00", "02:00")}, "cross midnight"),
        ({"weeklyHours": daily("09:00", "24:30")}, "24-hour time"),
        ({"daysOff": ["2027-02-30"]}, "daysOff"),
        ({"meetingLengths": []}, "meetingLengths"),
        ({"handle": "a/b"}, "hyphens"),
    ],
)
async def test_a_bad_setting_is_named(hedy, page, cause):
    with pytest.raises(InvalidArguments, match=cause):
        await hedy.call("update_booking_page", **page)
