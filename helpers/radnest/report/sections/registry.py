"""The report's parts for each kind of outcome. A new kind adds a folder beside `yes_no/`, and an entry."""

from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.sections.kind import ReportParts
from radnest.report.sections.yes_no.parts import YesNoReportParts

REPORT_PARTS: dict[str, ReportParts] = {YesNo.name: YesNoReportParts()}
"""The parts, by `OutcomeKind.name`."""
