"""The report, the results and the bundle, ready to download."""

from pathlib import Path

import ipywidgets as widgets

from radnest.app.controls import choice, part, row, said
from radnest.app.hosts import colab
from radnest.app.session import Session
from radnest.app.stages import Stage, unattended
from radnest.app.widgets.download import DownloadButton
from radnest.study.sharing.bundle import write_bundle
from radnest.study.sharing.results_zip import write_results_zip
from radnest.study.sharing.study_ids import KEY_FILE
from radnest.study.store.folder import STEPS


def report_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("report")
    folder = session.study.folder.path
    files = row(
        *(DownloadButton(folder / name) for name in ("report.html", "report.docx", "results/tables.xlsx"))
    )
    made = [name for step in STEPS for name in session.study.folder.files_of(step) if name.endswith(".png")]
    figures = {name: Path(name).stem.replace("_", " ") for name in made}
    shown = stage.memory["figure"] if stage.memory.get("figure") in made else made[0]

    def show(name: str) -> None:
        stage.memory["figure"] = name
        stage.redraw()

    picture = part("picture", (folder / shown).read_bytes(), figures[shown], 620)
    return [files, choice("Look at a figure", figures, shown, show), picture]


def download_panel(session: Session, stage: Stage, at_once: bool) -> list[widgets.Widget]:
    session.needs_findings("report")
    archive = write_results_zip(session.study)
    if at_once and colab.on_colab() and not unattended():
        colab.download(archive)
    words = (
        "The ZIP holds the report, every table and figure, and the model. Patients appear by study ID only."
    )
    parts = [said(words), DownloadButton(archive)]
    key = session.study.folder.path / KEY_FILE
    if key.is_file():
        advice = (
            f"Your sheet's IDs could identify patients, so the ZIP has study IDs instead. {KEY_FILE} says "
            "who is who. It is not in the ZIP: keep it with your sheet, and share it with nobody."
        )
        parts += [said(advice), DownloadButton(key)]
    return parts


def bundle_panel(session: Session, stage: Stage) -> list[widgets.Widget]:
    session.needs_findings("report")
    return [DownloadButton(write_bundle(session.study))]
