"""A report as a web page, whose layout is in `templates/report.html`."""

from radnest.report.document.parts import Report, split_at_gaps
from radnest.report.pages.rendering import render


def as_html(report: Report) -> bytes:
    """Give the content of one HTML file, which holds its pictures and needs no other file."""
    return render("report.html", report=report, split_at_gaps=split_at_gaps).encode()
