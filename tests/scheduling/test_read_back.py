import pytest

from tests.scheduling.world import MONDAY_TEN, MONDAY_TWO
from timepoint_api import scheduling
from timepoint_api.scheduling.bookings import ReadBackRequired
from timepoint_api.tools import Effect, Toolset

WRITES = [tool.name for tool in scheduling.TOOLS if tool.toolset is Toolset.BOOKING and tool.effect is not Effect.READS]


@pytest.fixture
async def writes(hedy, gus):
    """A valid call of each write, and who makes it."""
    approved, pending = await gus.books(hedy), await gus.requests(hedy, MONDAY_TWO)
    invite_id = (await hedy.do("create_invite_link"))["inviteLink"]["inviteId"]
    tuesday = "2027-03-09T10:00+01:00"
    return {
        "request_booking": (gus, {"handle": hedy.handle, "start": tuesday, "timezone": "America/New_York"}),
        "reschedule_booking": (gus, {"bookingId": approved, "start": tuesday}),
        "cancel_booking": (gus, {"bookingId": approved}),
        "approve_booking_request": (hedy, {"bookingId": pending}),
        "decline_booking_request": (hedy, {"bookingId": pending}),
        "cancel_booking_as_host": (hedy, {"bookingId": approved}),
        "update_booking_page": (hedy, {"noticeMinutes": 5}),
        "create_invite_link": (hedy, {}),
        "revoke_invite_link": (hedy, {"inviteId": invite_id}),
    }


async def everything_of(host):
    return await host.call("get_my_booking_page"), await host.call("list_booking_requests")


@pytest.mark.parametrize("tool", WRITES)
async def test_a_write_changes_nothing_until_its_read_back_is_confirmed(hedy, writes, tool):
    user, arguments = writes[tool]
    before = await everything_of(hedy)
    with pytest.raises(ReadBackRequired):
        await user.call(tool, **arguments, confirm=True)
    shown = await user.call(tool, **arguments)
    assert not shown["confirmed"]
    assert await everything_of(hedy) == before
    if "time" in shown:
        assert "(America/New_York, UTC-05:00) for the guest" in shown["readBack"]
        assert "(Europe/Berlin, UTC+01:00) for the host" in shown["readBack"]

    assert (await user.call(tool, **arguments, confirm=True))["confirmed"]
    assert await everything_of(hedy) != before


async def test_a_read_back_gives_each_person_their_own_day(world, gus):
    host = await world.host(timezone="Pacific/Auckland")
    shown = await gus.call("request_booking", handle=host.handle, start="2027-03-07T12:00", timezone="Los Angeles")
    assert "Sunday 7 March 2027 at 12:00 (America/Los_Angeles" in shown["readBack"]
    assert "Monday 8 March 2027 at 09:00 (Pacific/Auckland" in shown["readBack"]


async def test_a_read_back_lasts_ten_minutes_and_works_once(world, hedy):
    await hedy.call("create_invite_link")
    world.clock.advance(minutes=10, seconds=1)
    with pytest.raises(ReadBackRequired):
        await hedy.call("create_invite_link", confirm=True)
    await hedy.call("create_invite_link")
    world.clock.advance(minutes=10)
    await hedy.call("create_invite_link", confirm=True)
    with pytest.raises(ReadBackRequired):
        await hedy.call("create_invite_link", confirm=True)
    assert len((await hedy.call("get_my_booking_page"))["inviteLinks"]) == 1


async def test_a_read_back_confirms_no_other_call_and_no_other_persons(world, hedy, gus):
    request = {"handle": hedy.handle, "start": MONDAY_TEN, "timezone": "UTC"}
    await gus.call("request_booking", **request)
    for user, changed in [(gus, {"start": MONDAY_TWO}), (gus, {"note": "Hello"}), (world.user("gus"), {})]:
        with pytest.raises(ReadBackRequired):
            await user.call("request_booking", **request | changed, confirm=True)


async def test_a_host_never_approves_a_time_that_changed_after_the_read_back(hedy, gus):
    booking_id = await gus.requests(hedy)
    await hedy.call("approve_booking_request", bookingId=booking_id)
    await gus.do("reschedule_booking", bookingId=booking_id, start=MONDAY_TWO)
    with pytest.raises(ReadBackRequired):
        await hedy.call("approve_booking_request", bookingId=booking_id, confirm=True)


async def test_a_host_is_told_what_a_new_handle_or_location_does_to_others(hedy):
    shown = await hedy.call("update_booking_page", handle=f"{hedy.handle}-2", location="Room 5")
    assert f"Links to /book/{hedy.handle} stop working" in shown["readBack"]
    assert "Their location changes too" in shown["readBack"]


async def test_a_note_is_read_back_as_it_was_written(hedy, gus):
    shown = await gus.call("request_booking", handle=hedy.handle, start=MONDAY_TEN, timezone="UTC", note='It\'s\n"on"')
    assert shown["readBack"].endswith('Note: “It\'s "on"”')
