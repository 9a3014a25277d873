from pydantic import Field

from timepoint_runtime.settings import Settings


class SchedulingSettings(Settings):
    answer_hours: int = Field(
        72,
        alias="TIMEPOINT_BOOKING_ANSWER_HOURS",
        ge=1,
        le=8760,
        description="How long a host has to answer a booking request before it expires.",
    )
