"""This module reads the dates and times of a PET header, any of which may lack its date."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pydicom.valuerep import DA, DT, TM

from radnest.imaging.dicom.suv_header import PetHeader

SECONDS_PER_DAY = 86_400
_DATE_WITH_MINUTES = re.compile(r"\d{12}")
_HOURS_WITH_MINUTES = re.compile(r"\d{4}")
_LENGTH_OF_DATE = len("YYYYMMDD")


@dataclass(frozen=True, repr=False)
class Moment:
    """A moment is a time of day on the scanner's clock, with its date if that is known."""

    second_of_day: float
    day: date | None

    def clock_seconds_after(self, other: "Moment") -> float:
        """Give the time since another moment by the clock alone, taking the shorter way round midnight."""
        half_day = SECONDS_PER_DAY / 2
        return (self.second_of_day - other.second_of_day + half_day) % SECONDS_PER_DAY - half_day

    def calendar_seconds_after(self, other: "Moment") -> float | None:
        """Give the time since another moment, or None unless both have a date."""
        if self.day is None or other.day is None:
            return None
        days = (self.day - other.day).days
        return days * SECONDS_PER_DAY + self.second_of_day - other.second_of_day


def from_date_and_time(day: object, time: object) -> Moment | None:
    """Read a date field and a time field. Without a time to the minute there is no moment."""
    time_text = str(time or "").replace(":", "").strip()
    if not _HOURS_WITH_MINUTES.match(time_text):
        return None
    try:
        clock = TM(time_text)
    except ValueError:
        return None
    since_midnight = timedelta(
        hours=clock.hour, minutes=clock.minute, seconds=clock.second, microseconds=clock.microsecond
    )
    try:
        known_day = DA(str(day or "")[:_LENGTH_OF_DATE])
    except ValueError:
        known_day = None
    return Moment(since_midnight.total_seconds(), known_day)


def from_datetime(value: object, header: PetHeader) -> Moment | None:
    """Read a date-and-time field. One that names a time zone is moved to the scanner's, if that is stated."""
    text = str(value or "").strip()
    if not _DATE_WITH_MINUTES.match(text):
        return None
    try:
        stated = DT(text)
        when = datetime.combine(stated.date(), stated.timetz())
        scanner_zone = header.get("TimezoneOffsetFromUTC")
        if when.tzinfo and scanner_zone:
            when = when.astimezone(datetime.strptime(scanner_zone, "%z").tzinfo)
    except ValueError:
        return None
    return from_date_and_time(f"{when:%Y%m%d}", f"{when:%H%M%S.%f}")
