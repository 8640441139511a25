"""The report, the results and the bundle, ready to download."""

import ipywidgets as widgets

from radnest.notebook import colab
from radnest.notebook.controls import row, said
from radnest.notebook.session import Session
from radnest.notebook.stages import Stage, unattended
from radnest.notebook.widgets.download import DownloadButton
from radnest.study.archive import write_results
from radnest.study.bundle import write_bundle


def report_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("report")
    folder = session.study.folder.path
    return [
        row(
            *(DownloadButton(folder / name) for name in ("report.html", "report.docx", "results/tables.xlsx"))
        )
    ]


def download_panel(session: Session, stage: Stage, at_once: bool) -> list[widgets.Widget]:
    session.needs_findings("report")
    archive = write_results(session.study.folder)
    if at_once and colab.on_colab() and not unattended():
        colab.download(archive)
    words = "The ZIP holds the report, every table and figure, and the model. It names patients by their IDs."
    return [said(words), DownloadButton(archive)]


def bundle_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("report")
    return [DownloadButton(write_bundle(session.study))]
