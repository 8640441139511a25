"""This module says where a study's outcome comes from, as the step Outcome puts it to the user."""

from collections.abc import Mapping
from typing import Any, Literal

from radnest.cohort.inspection import Inspection
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent

OutcomeSource = Literal["yes/no", "time", "measurement", "follow-up"]
SOURCE = "source of the outcome"
"""The screen's memory holds the user's choice under this name, since settings show it only once complete."""
SOURCES: dict[OutcomeSource, str] = {
    "yes/no": "A column that says yes or no",
    "time": "The time until an event",
    "measurement": "A column with a measurement",
    "follow-up": "The follow-up: volumes, or new metastases",
}


def source_of_outcome(inspection: Inspection, memory: Mapping[str, Any]) -> OutcomeSource:
    """Give the source that the settings show, or else the chosen one. At first, follow-up is preferred."""
    cohort = inspection.cohort
    chosen = memory.get(SOURCE)
    if not inspection.settings.outcome:
        can_be_derived = cohort is not None and cohort.rows["outcome"].notna().any()
        return chosen or ("follow-up" if can_be_derived or inspection.serial_volumes else "yes/no")
    kind = cohort and cohort.outcome_kind
    if inspection.settings.time or isinstance(kind, TimeToEvent):
        return "time"
    if isinstance(kind, MeasuredOutcome):
        return "measurement"
    return chosen if chosen in ("time", "measurement") else "yes/no"


def awaits_the_time(inspection: Inspection, memory: Mapping[str, Any]) -> bool:
    """Tell whether a time to an event is wanted, but the event's column is still read as a yes or a no."""
    is_read_as_a_time = inspection.cohort is not None and isinstance(
        inspection.cohort.outcome_kind, TimeToEvent
    )
    return (
        source_of_outcome(inspection, memory) == "time"
        and not inspection.settings.time
        and not is_read_as_a_time
    )
