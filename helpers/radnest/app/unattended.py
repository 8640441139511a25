"""This module does a notebook's work under papermill, and prints ordinary tables and figures."""

from dataclasses import replace
from pathlib import Path

from radnest.app.form import Form, path_of
from radnest.app.hosts.page import print_parts
from radnest.app.itinerary import notebook_for
from radnest.app.jobs import batch, predicting, results, running
from radnest.app.jobs.intake import read_sheets
from radnest.app.screens import results as result_parts
from radnest.app.screens.features import described
from radnest.app.screens.gallery import picture_card
from radnest.app.sheets.column_rows import dictionary_frame
from radnest.app.sheets.editor import SheetEditor
from radnest.app.studies import StudyShelf, is_study
from radnest.app.widgets.parts import Part, heading, html, picture, piece, said
from radnest.cohort.new_patients import NewSheets
from radnest.errors import InputError
from radnest.examples.studies import new_patient_of, new_patients_of
from radnest.model.frozen import MODEL_FILE
from radnest.study.parallel import Workers
from radnest.study.store.folder import OUT_OF_DATE
from radnest.study.study import Study

_CARDS_SHOWN = 6
_FIGURE_WIDTH = 560
_LAST_STEPS = {
    "00_whole_study": "report",
    "01_preprocess": "prepare",
    "02_extract": "extract",
    "03_train": "train",
    "04_explain": "explain",
    "06_report": "report",
}


def run(notebook: str, form: Form, shelf: StudyShelf) -> None:
    """Do all that a notebook is for. Input that cannot be used raises InputError."""
    starts_studies = notebook in ("00_whole_study", "01_preprocess")
    path, example = shelf.named_in(form, starts_studies)
    path = path or shelf.example("synthetic")
    if form.data == "as last time" and not (form.table or form.scans or is_study(path)):
        example = "synthetic"
    workers = Workers(form.cores)
    if notebook == "05_predict":
        print_parts(_predict(workers, form, path))
        return

    study = Study(path, workers)
    first_to_run = None if starts_studies else _notebook_to_run_first(study, notebook, form)
    if first_to_run:
        print_parts(
            [said(f"The study “{path.name}” is not ready for this. Run {first_to_run} first.", "note")]
        )
        return
    if notebook in ("04_explain", "06_report") and _would_need_training(study, form):
        raise InputError(f"{OUT_OF_DATE} Run {notebook_for('train')} first.")
    example = study.inputs.example or ("" if study.inputs.table else example)
    running.fill_study(workers, path, example if starts_studies else "", form)
    shelf.hand_on(path)

    until = _LAST_STEPS[notebook]
    if notebook in ("04_explain", "06_report") and not form.changes_a_study:
        findings = running.finish_study(workers, path, until)
    else:
        findings = running.run_study(workers, path, until, form.redraw_split)
    parts = [piece("synthetic")] if Study(path, workers).inputs.is_synthetic_example else []
    if starts_studies:
        parts += _prepared(workers, path, findings["prepare"])
    if until == "extract":
        parts += described(results.read_features(workers, path))
    elif until != "prepare":
        parts += _results(workers, path, with_figures=until != "train")
    if until == "report":
        parts += _packed(workers, path, findings["report"], with_bundle=notebook == "06_report")
    print_parts(parts)


def _notebook_to_run_first(study: Study, notebook: str, form: Form) -> str | None:
    """A table that is given as a parameter stands in for the first notebook."""
    if not (form.table or study.folder.has_run("prepare")):
        return notebook_for("files")
    if notebook in ("04_explain", "06_report") and not study.folder.has_run("train"):
        return notebook_for("train")
    return None


def _would_need_training(study: Study, form: Form) -> bool:
    """Tell whether the model would be out of date with the form's values, which are not saved.

    Other analyses in the report of a model that stands do not count.
    """
    changed = Study(study.folder.path, study.workers)
    form.apply_to(changed)
    with_the_old_report = changed.protocol.model_copy(update={"report": study.protocol.report})
    if with_the_old_report == study.protocol and changed.inputs == study.inputs:
        return study.is_out_of_date("train")
    return changed.is_out_of_date("train")


def _prepared(workers: Workers, path: Path, findings: list[str]) -> list[Part]:
    from radnest.app.jobs.overview import look_at_study

    editor = SheetEditor(read_sheets(workers, path), lambda _: None, {})
    parts = [heading("The sheet's columns"), piece("table", dictionary_frame(editor))]
    notes = editor.inspection.cohort.notes if editor.inspection.cohort else []
    parts += [heading("The patients"), said(dict.fromkeys([*notes, *findings]))]
    outlines = look_at_study(workers, path).outlines
    if outlines:
        parts += [piece("table", outlines.summary), *map(picture_card, outlines.cards[:_CARDS_SHOWN])]
    return parts


def _results(workers: Workers, path: Path, with_figures: bool) -> list[Part]:
    found = results.read_results(workers, path)
    parts = [heading("The results"), result_parts.verdict(found), said(found.findings)]
    if with_figures:
        for name in ("roc", "calibration", "beeswarm", "stability"):
            if name in found.figures:
                parts.append(picture(results.read_figure(workers, path, name, _FIGURE_WIDTH)))
    return [
        *parts,
        *result_parts.leading_features(found),
        *result_parts.table_2(found),
        *result_parts.table_3(found),
    ]


def _packed(workers: Workers, path: Path, findings: list[str], with_bundle: bool) -> list[Part]:
    archive, _ = results.pack(workers, path, "results")
    sentences = [*findings, f"The study is complete. All its results are in {path / 'work' / archive}."]
    if with_bundle:
        bundle, _ = results.pack(workers, path, "bundle")
        sentences.append(f"The bundle for a colleague is {path / bundle}.")
    return [heading("The report"), said(sentences)]


def _predict(workers: Workers, form: Form, study: Path) -> list[Part]:
    """Predict for the patients that the form names or, in the synthetic example, for its new ones."""
    source = path_of(form.model) or study
    if not form.model and not (study / MODEL_FILE).is_file():
        return [said(f"The study “{study.name}” has no model. Run {notebook_for('train')} first.", "note")]
    chosen = predicting.read_model(workers, source)
    names = form.model_dump(include={"structure", "sequence", "brain", "rim", "modality"})
    chosen = replace(chosen, model=chosen.model.reading(**names))
    about = chosen.description
    parts = [
        heading("The model"),
        said([about.predicts, about.for_whom, about.how_well]),
        said(about.cautions, "doubt"),
    ]

    scan, scans = path_of(form.scan), path_of(form.scans)
    sheets = NewSheets(form.tables) if form.tables else None
    shown = []
    if scan:
        files = (scan, path_of(form.mask) or scan)
        shown = predicting.predict_patient(workers, chosen, files, sheets, form.patient, form.patient).shown
        sheets = None
    elif not (scans or sheets) and (example := new_patient_of(source, 0)):
        folder, values = example
        shown = predicting.predict_patient(workers, chosen, (folder, folder), values, folder.name).shown
        scans, table = new_patients_of(source)
        sheets = NewSheets([table])
    for one in shown:
        if one.problem:
            parts.append(said(f"{one.title}: {one.problem}", "problem"))
        else:
            parts.append(html(one.fragment))
    if scans or sheets:
        parts += [
            heading("Several patients"),
            piece("table", batch.predict_batch(workers, chosen.model, scans, sheets).table),
        ]
    return parts
