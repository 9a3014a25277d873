"""Picking slots: the best few, and a rotation that shares out the bad hours."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import combinations
from statistics import fmean

from timepoint_time.meetings.scoring import Slot

MOST_OPTIONS = 3
MOST_TURNS = 3
_APART = timedelta(hours=1)


def best_slots(slots: Iterable[Slot]) -> list[Slot]:
    """The best first, and an hour or more apart so that each is a real alternative."""
    chosen: list[Slot] = []
    for slot in sorted(slots, key=lambda slot: slot.rank):
        if all(abs(slot.start - other.start) >= _APART for other in chosen):
            chosen.append(slot)
        if len(chosen) == MOST_OPTIONS:
            break
    return chosen


def average_costs(turns: Sequence[Slot]) -> list[float]:
    """What each place pays a meeting, days off aside, if these slots take turns."""
    by_place = zip(*(turn.burdens for turn in turns), strict=True)
    return [fmean([burden.hour_cost for burden in burdens]) for burdens in by_place]


def fair_rotation(day: Sequence[Slot]) -> list[Slot]:
    """The two or three hours of a day whose worst average cost to any place is least.

    Empty if one hour is within everyone's working day.
    """
    if not day or any(slot.in_working_hours for slot in day):
        return []
    by_strain = sorted(day, key=lambda slot: _strain([slot]))
    favourites = {
        min(by_strain, key=lambda slot: slot.burdens[seat].hour_state != "work").start
        for seat in range(len(day[0].burdens))
    }
    pool = [slot for slot in day if slot.start in favourites]
    rotations = (turns for size in range(2, MOST_TURNS + 1) for turns in combinations(pool, size))
    return list(min(rotations, key=_strain, default=()))


def _strain(turns: Sequence[Slot]) -> tuple[float, float]:
    costs = average_costs(turns)
    return max(costs), sum(costs)
