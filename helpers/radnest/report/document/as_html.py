"""A document as one HTML file that needs no other."""

from base64 import b64encode

from radnest.report.document.parts import Document
from radnest.report.pages.rendering import render


def as_html(document: Document) -> bytes:
    return render("report.html", document=document, encoded=lambda png: b64encode(png).decode()).encode()
