"""This module gives the fraction of the injected dose that is left at the time that PET values refer to.

Times within one scan are compared by the clock alone, since anonymisers move some dates and not others.
"""

import math
from functools import cached_property
from statistics import median

from radnest.imaging.dicom.kept_fields import GE_INJECTION, GE_SCAN_START, SIEMENS_DECAY_CORRECTION
from radnest.imaging.dicom.suv_clock import Moment, from_date_and_time, from_datetime
from radnest.imaging.dicom.suv_header import PetHeader, as_number, field_name
from radnest.imaging.dicom.suv_tracer import half_life_s

MS_PER_S = 1000
_MINUTE_S = 60
_HOUR_S = 3600

_SAME_TIME_S = 2
_SAME_START_IN_HALF_LIVES = 0.03
"""Two estimates of the scan's start agree if they are this close, which changes SUV by 2%."""
_LONGEST_SCAN_S = 3 * _HOUR_S
_LONGEST_SAME_DAY_HALF_LIFE_S = 3 * _HOUR_S
"""A tracer with a longer half-life may be scanned days after its injection, so dates are needed."""
_LONGEST_SAME_DAY_UPTAKE_S = 6 * _HOUR_S
_MOST_HALF_LIVES = 8
_LONGEST_DYNAMIC_LEAD_S = 5 * _MINUTE_S
"""A dynamic scan is started up to this long before the injection."""


class TracerDecay:
    """This is the decay of the tracer in one PET volume. Its times are in seconds after the injection."""

    def __init__(self, slices: list[PetHeader]) -> None:
        self._slices = slices
        self._first = slices[0]

    def fraction_left(self, header: PetHeader) -> float:
        """Give the fraction of the dose that is left at the time that this slice's values refer to."""
        correction = _decay_correction(header)
        if correction == "ADMIN":
            return 1.0
        if correction == "START":
            seconds = self._corrected_to
        else:
            seconds = self._acquired(header) + self._time_to_mean_activity(frame_duration_s(header))
        return math.exp(-self._decay_constant * seconds)

    @cached_property
    def _half_life_s(self) -> float:
        return half_life_s(self._first)

    @property
    def _decay_constant(self) -> float:
        return math.log(2) / self._half_life_s

    def _time_to_mean_activity(self, duration_s: float) -> float:
        """Give the time into a frame of length T at which activity has its mean: ln(λT / (1 − e^−λT)) / λ."""
        decay = self._decay_constant * duration_s
        return math.log(decay / -math.expm1(-decay)) / self._decay_constant

    @cached_property
    def _earliest(self) -> Moment:
        """Give the earliest acquisition, or else the time of the series."""
        acquisitions = []
        for header in self._slices:
            acquisition = _acquisition_time(header)
            if acquisition:
                acquisitions.append(acquisition)
        if acquisitions:
            return min(acquisitions, key=lambda moment: moment.clock_seconds_after(acquisitions[0]))
        stated = from_datetime(self._first.get("DecayCorrectionDateTime"), self._first)
        start = stated or _private_scan_start(self._first)
        if start:
            return start
        start = _series_time(self._first)
        if start is None:
            raise self._first.missing("AcquisitionTime")
        self._first.flag("no acquisition time confirms that the series time is the start of the scan")
        return start

    @cached_property
    def _uptake_s(self) -> float:
        """Give the time from the injection to the earliest acquisition."""
        header = self._first
        injection = _injection_time(header)
        seconds = self._earliest.calendar_seconds_after(injection)
        longest = _MOST_HALF_LIVES * self._half_life_s

        if self._half_life_s <= _LONGEST_SAME_DAY_HALF_LIFE_S:
            by_clock = self._earliest.clock_seconds_after(injection)
            if seconds is not None and abs(seconds - by_clock) > _SAME_TIME_S:
                header.flag("the dates of injection and scan do not fit, so only their times were used")
            seconds = by_clock
            longest = min(longest, _LONGEST_SAME_DAY_UPTAKE_S)
        elif injection.day is None:
            raise header.missing("RadiopharmaceuticalStartDateTime")
        elif seconds is None:
            raise header.missing("AcquisitionDate")

        if seconds > longest:
            raise header.refusal(
                f"{field_name('RadiopharmaceuticalStartTime')} is too long before the scan for the tracer's "
                f"{field_name('RadionuclideHalfLife')}"
            )
        self._check_follows_injection(seconds)
        return seconds

    def _check_follows_injection(self, seconds: float) -> None:
        kind_of_scan = f"{self._first.get('SeriesType')} {self._first.get('ImageType')}"
        if "DYNAMIC" in kind_of_scan and seconds > -_LONGEST_DYNAMIC_LEAD_S:
            return
        if seconds <= 0:
            raise self._first.refusal(f"{field_name('RadiopharmaceuticalStartTime')} is not before the scan")

    def _since_injection(self, moment: Moment) -> float:
        return self._uptake_s + moment.clock_seconds_after(self._earliest)

    def _acquired(self, header: PetHeader) -> float:
        acquisition = _acquisition_time(header)
        if acquisition is None:
            raise header.missing("AcquisitionTime")
        return self._since_injection(acquisition)

    @cached_property
    def _corrected_to(self) -> float:
        """Give the time that the values were corrected to. Enhanced PET states it, and it may be any time."""
        stated = from_datetime(self._first.get("DecayCorrectionDateTime"), self._first)
        if stated is None and self._first.get("DecayCorrection") is None:
            raise self._first.missing("DecayCorrectionDateTime")
        if stated is None:
            start = self._scan_start()
            self._check_follows_injection(start)
            return start

        seconds = self._since_injection(stated)
        if self._half_life_s > _LONGEST_SAME_DAY_HALF_LIFE_S:
            seconds = stated.calendar_seconds_after(_injection_time(self._first)) or 0.0
        if not -_LONGEST_DYNAMIC_LEAD_S <= seconds <= self._uptake_s + _LONGEST_SCAN_S:
            raise self._first.refusal(f"{field_name('DecayCorrectionDateTime')} does not fit the scan")
        return seconds

    def _scan_start(self) -> float:
        """Give the start of the scan, from the most reliable field that has it.

        Processing may overwrite the series time, and cropping may remove the slices that were acquired first.
        """
        header = self._first
        private_start = self._if_possible_start(_private_scan_start(header))
        if private_start is not None:
            return private_start

        series_start = self._if_possible_start(_series_time(header))
        if series_start is not None and abs(series_start - self._uptake_s) <= _SAME_TIME_S:
            return series_start
        computed_start = self._start_from_frame_times()
        if series_start is not None:
            if computed_start is None or self._agree(series_start, computed_start):
                return series_start
            header.flag("the series time and the frame times disagree, and the frame times were used")
        if computed_start is not None:
            header.note("the start of the scan was computed from the frame times")
            return computed_start
        header.flag("the earliest slice was taken for the start of the scan, which is wrong after cropping")
        return self._uptake_s

    def _if_possible_start(self, moment: Moment | None) -> float | None:
        """Give a moment's time if the scan can have started then, which is not after any slice."""
        if moment is None:
            return None
        if not -_LONGEST_SCAN_S <= moment.clock_seconds_after(self._earliest) <= _SAME_TIME_S:
            return None
        return self._since_injection(moment)

    def _start_from_frame_times(self) -> float | None:
        """Give acquisition time + time to mean activity − frame reference time, if the slices agree on it.

        A frame reference time of 0 shows that the scanner counts to the start of a frame, as GE's do, and not
        to the time of its mean activity.
        """
        offsets_ms = [as_number(header.get("FrameReferenceTime")) for header in self._slices]
        counts_to_mean_activity = 0 not in offsets_ms
        starts = []
        for header, offset_ms in zip(self._slices, offsets_ms, strict=True):
            if offset_ms is None or not header.get("ActualFrameDuration") or not _acquisition_time(header):
                return None
            start = self._acquired(header) - offset_ms / MS_PER_S
            if counts_to_mean_activity:
                start += self._time_to_mean_activity(frame_duration_s(header))
            starts.append(start)
        if not self._agree(min(starts), max(starts)):
            return None
        return median(starts)

    def _agree(self, one_time: float, other_time: float) -> bool:
        return abs(one_time - other_time) <= _SAME_START_IN_HALF_LIVES * self._half_life_s


def frame_duration_s(header: PetHeader) -> float:
    """Give the time over which a slice was acquired."""
    return header.positive("ActualFrameDuration", "FrameAcquisitionDuration") / MS_PER_S


def _decay_correction(header: PetHeader) -> str:
    """Give "ADMIN", "START" or "NONE". Enhanced PET says only whether the values were corrected."""
    enhanced = {"YES": "START", "NO": "NONE"}.get(header.get("DecayCorrected"))
    correction = header.get("DecayCorrection") or enhanced
    if correction not in ("ADMIN", "START", "NONE"):
        raise header.missing("DecayCorrection")
    corrections = header.get("CorrectedImage")
    if corrections and ("DECY" in corrections) == (correction == "NONE"):
        header.flag(f"{field_name('DecayCorrection')} was followed, though CorrectedImage contradicts it")
    return str(correction)


def _injection_time(header: PetHeader) -> Moment:
    date_and_time = header.get("RadiopharmaceuticalStartDateTime")
    dated = from_datetime(date_and_time, header)
    by_clock = from_date_and_time(date_and_time, header.get("RadiopharmaceuticalStartTime"))
    if dated and by_clock and abs(dated.clock_seconds_after(by_clock)) > _MINUTE_S:
        raise header.refusal(
            f"{field_name('RadiopharmaceuticalStartTime')} and "
            f"{field_name('RadiopharmaceuticalStartDateTime')} disagree"
        )
    injection = dated or by_clock or from_datetime(header.private_text(GE_INJECTION), header)
    if injection is None:
        raise header.missing("RadiopharmaceuticalStartTime")
    return injection


def _acquisition_time(header: PetHeader) -> Moment | None:
    of_frame = from_datetime(header.get("FrameAcquisitionDateTime"), header)
    day = header.get("AcquisitionDate", "AcquisitionDateTime", "SeriesDate")
    of_file = from_date_and_time(day, header.get("AcquisitionTime"))
    return of_frame or of_file or from_datetime(header.get("AcquisitionDateTime"), header)


def _series_time(header: PetHeader) -> Moment | None:
    return from_date_and_time(header.get("SeriesDate"), header.get("SeriesTime"))


def _private_scan_start(header: PetHeader) -> Moment | None:
    text = header.private_text(GE_SCAN_START) or header.private_text(SIEMENS_DECAY_CORRECTION)
    return from_datetime(text, header)
