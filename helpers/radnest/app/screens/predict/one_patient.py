"""This screen predicts for one patient. Changing any input takes the result away."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from radnest.app.application import App, Screen
from radnest.app.jobs.predicting import (
    ChosenModel,
    PatientPredictions,
    ShownPrediction,
    look_at_patient,
    names_of_two_patients,
    predict_patient,
)
from radnest.app.screens.predict.drawing import drawing_line, drawing_screen, open_button
from radnest.app.screens.predict.names import name_controls, names_chosen
from radnest.app.screens.predict.state import (
    GivenPatient,
    chosen_model,
    discard,
    model_stamp,
    state_of,
    take_all_out,
)
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, button, choice, column, heading, html, piece, row, said, text
from radnest.cohort.columns.form_fields import Field, fields_for
from radnest.cohort.new_patients import NewSheets
from radnest.errors import InputError, counted, listing
from radnest.examples.studies import new_patient_of
from radnest.imaging.loading import NamesInFiles
from radnest.model.predict import Values
from radnest.report.plain_words import plain

_MOST_FIELDS = 30
_SAME_FOR_EACH_LESION = (
    "These values hold for each of the patient's lesions. If they differ between lesions, as the dose may, "
    "use “Several patients” with a row for each lesion."
)
_SHEET_NOT_USED = (
    "The form names a sheet, but no scan, so the sheet is not used here. It is used under “Several patients”."
)


def draw(app: App) -> Screen:
    """Give the screen."""
    state = state_of(app)
    patient = state.patient
    chosen = chosen_model(app)
    if patient.memory.get("drawing"):
        return drawing_screen(app, chosen)
    model = chosen.model
    back = partial(setattr, state, "step", "model")
    title = "Predict for one patient"
    fields = fields_for(model.recipe, model.sheet_columns)
    if model.protocol.scans.lesions == "each":  # One typed volume cannot hold for them all.
        fields = [field for field in fields if not field.optional]
    if len(fields) > _MOST_FIELDS and not patient.sheets:
        words = f"This model needs {len(fields)} values. Give them in a sheet, even for one patient."
        return Screen(title, words, main=button("Give a sheet", partial(_to_several, app), "main"), back=back)

    files = _files(app, chosen) if model.card.from_scans else []
    parts = [column(*_example(app, chosen)), column(*files), column(*_values(app, chosen, fields))]
    lead = "Use the same kind of scan as the study did, from before treatment."
    if not model.card.from_scans:
        lead = "Type the values as they were before treatment."
    predictions = patient.result_for(_inputs(app))
    if predictions is None:
        return Screen(
            title, lead, parts, button("Predict", partial(_predict, app, chosen, fields), "main"), back
        )
    parts.append(column(*_results(app, predictions), classes="rn-result"))
    return Screen(title, lead, parts, button("Next patient", partial(take_all_out, app), "main"), back)


def _to_several(app: App) -> None:
    state = state_of(app)
    state.task, state.step = "several", "files"


def _inputs(app: App) -> object:
    patient = state_of(app).patient
    return (
        model_stamp(app),
        patient.stamp,
        patient.drawings,
        dict(patient.names),
        dict(patient.values),
        patient.label,
    )


def _example(app: App, chosen: ChosenModel) -> list[Part]:
    """Offer one of the synthetic example's new patients, so that the screen can be tried without files."""
    state = state_of(app)
    example = new_patient_of(chosen.study, state.patients_seen)
    if example is None or state.patient.scans:
        return []
    folder, values = example
    fill = partial(setattr, state, "patient", GivenPatient(folder, values=values, label=folder.name))
    return [row(button("Fill in a synthetic patient for me", fill))]


# Files


def _files(app: App, chosen: ChosenModel) -> list[Part]:
    patient = state_of(app).patient

    def box(key: str, label: str) -> Part:
        return file_box(
            app.panel, patient.memory, key, label, app.panel.scratch, partial(_take, app, key), True
        )

    if patient.scans is None:
        return [
            heading("The scan"),
            box("scan", "The patient's DICOM folder or ZIP, or a NIfTI or NRRD file"),
        ]
    parts = [heading("The scan")]
    try:
        files = (patient.scans, patient.mask)
        names: NamesInFiles = app.panel.ask("patient", patient.stamp, look_at_patient, *files)
    except InputError as error:
        return [*parts, _line(app, "scan", patient.scans, plain(str(error)), "doubt")]
    series_ticks = name_controls(chosen.model, patient, [replace(names, structures=[])])
    if patient.drawings:
        parts.append(_line(app, "scan", patient.scans, "The scan", "good"))
        return [*parts, drawing_line(app), *series_ticks]
    if not names.structures:
        parts.append(_line(app, "scan", patient.scans, "Its outline is still needed.", "waiting"))
        return [
            *parts,
            *series_ticks,
            row(open_button(app, "Draw the outline here")),
            box("outline", "Or give its outline: an RTSTRUCT, a DICOM SEG, or a mask"),
        ]

    structures = counted(len(names.structures), "structure")
    at_odds = app.panel.ask("whose files", patient.stamp, names_of_two_patients, *files)
    state = "doubt" if at_odds else "good"
    if patient.mask:
        parts.append(_line(app, "scan", patient.scans, "The scan", state))
        parts.append(_line(app, "outline", patient.mask, f"The outline: {structures}", state))
    else:
        parts.append(_line(app, "scan", patient.scans, f"The scan, with {structures}", state))
    if at_odds:
        words = (
            f"{listing(at_odds)} are named after different patients. Take the wrong one out. If both are "
            "this patient's, rename one and give it again: until then the prediction is marked as unreliable."
        )
        parts.append(said(words, "problem"))
    return [
        *parts,
        *name_controls(chosen.model, patient, [names]),
        row(open_button(app, "Look at the outline, or edit it")),
    ]


def _take(app: App, what: str, path: Path) -> None:
    patient = state_of(app).patient
    files = (path, None) if what == "scan" else (patient.scans, path)

    def use(_: object) -> None:
        patient.scans, patient.mask = files
        patient.note_new_scans()

    app.panel.start(
        "Reading the files", look_at_patient, *files, then=use, on_failure=partial(discard, app, path)
    )


def _line(app: App, what: str, path: Path, facts: str, state: str) -> Part:
    return row(
        piece("item", name_of(path), facts, state),
        button("Take out", partial(_take_out, app, what), key=what),
        classes="rn-item",
        key=what,
    )


def _take_out(app: App, what: str) -> None:
    app.panel.refuse_if_busy()
    patient = state_of(app).patient
    if what == "scan" and (patient.has_had_a_result or patient.drawings):
        question = (
            "Another scan is another patient, so the outline, the values and the result go with this one."
        )
        app.panel.confirm(question, "Empty everything", partial(take_all_out, app))
        return
    discard(app, patient.mask)
    patient.mask = None
    patient.note_new_scans()
    if what == "scan":
        discard(app, patient.scans)
        patient.scans = None
        patient.sheets = []  # The form's row was that scan's.


# Values, and the prediction


def _values(app: App, chosen: ChosenModel, fields: list[Field]) -> list[Part]:
    state = state_of(app)
    patient = state.patient
    key = str(state.patients_seen)  # A new patient gets new fields, so that no late keystroke lands in them.
    label = text(
        "A label for the printed page", patient.label, partial(setattr, patient, "label"), "Optional", key
    )
    if patient.sheets:
        sheets = listing(sheet.name for sheet in patient.sheets)
        by_hand = button("Type the values instead", partial(setattr, patient, "sheets", []))
        return [
            heading("The patient's values"),
            row(
                piece("item", sheets, "The values are read from the patient's row.", ""),
                by_hand,
                classes="rn-item",
            ),
            row(label, classes="rn-fields rn-narrow"),
        ]

    controls = []
    for field in fields:
        value = patient.values.get(field.name, "")
        keep = partial(patient.values.__setitem__, field.name)
        if field.choices:
            controls.append(
                choice(field.label, {"": "(choose)"} | {one: one for one in field.choices}, value, keep, key)
            )
        else:
            controls.append(
                text(field.label, value, keep, "Empty: from the outline" if field.optional else "", key)
            )
    meanings = [f"{field.label}: {field.help}" for field in fields if field.help]
    each_lesion = _SAME_FOR_EACH_LESION if fields and chosen.model.protocol.scans.lesions == "each" else ""
    return [
        heading("The patient's values"),
        said(each_lesion, "note"),
        said(_SHEET_NOT_USED if app.form.table and not app.form.scan else "", "note"),
        row(*controls, label, classes="rn-fields rn-narrow"),
        piece("folded_list", "What these values mean", meanings),
    ]


def _predict(app: App, chosen: ChosenModel, fields: list[Field]) -> None:
    patient = state_of(app).patient
    model = chosen.model
    files = None
    if model.card.from_scans:
        if patient.scans is None:
            raise InputError("Give the patient's scan and its outline first.")
        names = app.panel.ask("patient", patient.stamp, look_at_patient, patient.scans, patient.mask)
        if not names.structures and not patient.drawings:
            raise InputError("The tumour has no outline yet. Draw it, or give its file.")
        files = (patient.scans, patient.mask or patient.scans)
    typed = {
        field.name: patient.values[field.name]
        for field in fields
        if patient.values.get(field.name, "").strip()
    }
    values: Values = typed
    empty = [field.label for field in fields if field.name not in typed and not field.optional]
    row_in_sheet = ""
    if patient.sheets:
        values = NewSheets(patient.sheets)
        empty = []
        row_in_sheet = patient.row
    reading = replace(chosen, model=model.reading(**names_chosen(app, model, patient)))
    inputs = _inputs(app)

    def keep(predictions: PatientPredictions) -> None:
        patient.lesion_shown = 0
        patient.result = (inputs, predictions)
        patient.has_had_a_result = True

    start = partial(
        app.panel.start,
        "Predicting",
        predict_patient,
        reading,
        files,
        values,
        patient.label,
        row_in_sheet,
        patient.drawings,
        then=keep,
    )
    if not empty:
        start()
        return
    question = (
        f"Nothing is filled in for {listing(empty)}. The model would take the study's usual value instead."
    )
    app.panel.confirm(question, "Predict without", start)


def _results(app: App, predictions: PatientPredictions) -> list[Part]:
    """Give the prediction. For several lesions, give a table of them all and then the page of one."""
    if len(predictions.shown) == 1:
        return _result(app, predictions.shown[0], "prediction_to_print.html")
    patient = state_of(app).patient
    place = patient.lesion_shown
    lesions = dict(enumerate(predictions.summary["Lesion"]))
    tones = [prediction.tone for prediction in predictions.shown]
    show = partial(setattr, patient, "lesion_shown")
    return [
        heading(f"A prediction for each of {len(lesions)} lesions"),
        piece("predictions", predictions.summary, tones),
        row(choice("Show the page of", lesions, place, show), classes="rn-fields"),
        *_result(app, predictions.shown[place], f"prediction_to_print_{place + 1}_of_{len(lesions)}.html"),
    ]


def _result(app: App, prediction: ShownPrediction, file_name: str) -> list[Part]:
    if prediction.problem:
        return [said(plain(f"{prediction.title}: {prediction.problem}"), "problem")]
    save = partial(app.panel.download, file_name, prediction.page.encode())
    return [html(prediction.fragment), row(button("Download a page to print", save, key=prediction.title))]
