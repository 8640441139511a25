"""A document as a web page, whose layout is in `templates/report.html`."""

from radnest.report.document.parts import Document
from radnest.report.pages.rendering import render


def as_html(document: Document) -> bytes:
    """Give the content of one HTML file, which holds its pictures and needs no other file."""
    return render("report.html", document=document).encode()
