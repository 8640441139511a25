"""The report's parts for each kind of outcome. A new kind adds a folder beside `yes_no/`, and an entry."""

from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.sections.kind import ReportParts
from radnest.report.sections.measurement.parts import MeasuredReportParts
from radnest.report.sections.time_to_event.parts import TimeToEventReportParts
from radnest.report.sections.yes_no.parts import YesNoReportParts

REPORT_PARTS: dict[str, ReportParts] = {
    YesNo.name: YesNoReportParts(),
    TimeToEvent.name: TimeToEventReportParts(),
    MeasuredOutcome.name: MeasuredReportParts(),
}
"""The parts, by `OutcomeKind.name`."""
