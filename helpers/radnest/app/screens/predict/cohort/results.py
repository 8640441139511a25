"""This screen shows a batch's predictions, or how the model did in a cohort."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.batch import BatchPredictions
from radnest.app.jobs.validating import ShownValidation
from radnest.app.screens.predict.cohort.given import reading_of
from radnest.app.screens.predict.cohort.lesions import unconfirmed_matches
from radnest.app.screens.predict.cohort.moving_on import main_button, present_result
from radnest.app.screens.predict.state import GivenCohort, discard, state_of
from radnest.app.widgets.parts import Part, button, column, heading, picture, piece, row, said, tick
from radnest.errors import counted, listing
from radnest.model.frozen import FrozenModel
from radnest.report.plain_words import plain_sentences

_ONLY_WARNINGS = "Show only the rows with a warning"
_DOWNLOADS = {
    "report.html": "Download the report",
    "report.docx": "Manuscript for Word",
    "supplement.docx": "Supplement for Word",
    "predictions.csv": "Download the predictions",
}


def draw(app: App, given: GivenCohort, model: FrozenModel) -> Screen:
    """Give the screen."""
    title = "Does the model hold for your patients?" if state_of(app).task == "test" else "The predictions"
    result = present_result(app, given, model)
    if result is None:  # The user has come here by the row of steps.
        if given.sheets:
            reading_of(app, given, model)
            unconfirmed_matches(app, given, model)  # The main button needs both answers.
        lead = "The model is used as it is. Nothing is learnt from these patients."
        news = said("There is no result yet for these files and choices.", "note")
        return Screen(title, lead, [news], main_button(app, given, model))
    parts = (
        _validation(app, result)
        if isinstance(result, ShownValidation)
        else _predictions(app, given, model, result)
    )
    if model.card.synthetic:
        parts.insert(0, piece("synthetic"))
    lead = "For research and teaching, not for clinical decisions. Download this now: it is not kept."
    return Screen(title, lead, parts, button("Other patients", partial(_begin_again, app, given), "main"))


def _predictions(app: App, given: GivenCohort, model: FrozenModel, batch: BatchPredictions) -> list[Part]:
    """Give the warnings first, by name, and then the whole table, in which those rows stand out."""
    downloads = row(
        button("Download for Excel", partial(app.panel.download, "predictions.xlsx", batch.workbook)),
        button("Download as CSV", partial(app.panel.download, "predictions.csv", batch.csv)),
    )
    parts = [*_warnings(model, batch), said(batch.how_to_read, "note"), downloads]

    table = batch.table
    tones = batch.tones
    if any(tones) and not all(tones):
        only_warnings = given.memory.get(_ONLY_WARNINGS, False)
        parts.append(tick(_ONLY_WARNINGS, only_warnings, partial(given.memory.__setitem__, _ONLY_WARNINGS)))
        if only_warnings:
            table = table[[bool(tone) for tone in tones]]
            tones = [tone for tone in tones if tone]
    caveat = "“No warning” means that radnest's checks found nothing. The prediction may still be wrong."
    if model.protocol.scans.lesions == "each":
        caveat += " Left and right are the patient's, counted from the middle of the scan."
    return [*parts, piece("predictions", table, tones), said(caveat, "quiet")]


def _warnings(model: FrozenModel, batch: BatchPredictions) -> list[Part]:
    total = len(batch.table)
    unit = "lesion" if model.protocol.scans.lesions == "each" else "patient"
    count = f"There is a prediction for {total - len(batch.not_predicted)} of {counted(total, unit)}."
    unreliable = ""
    if batch.unreliable:
        unreliable = f"{len(batch.unreliable)} must not be relied on: {listing(batch.unreliable)}."
    doubts = []
    if batch.not_predicted:
        doubts.append(f"Without a prediction: {listing(batch.not_predicted)}.")
    if batch.depend_on_the_outline:
        names = listing(batch.depend_on_the_outline)
        what = "predicted class" if model.card.outcome_kind.has_two_classes else "prediction"
        doubts.append(f"For {names}, the {what} depends on how the outline is drawn.")
    return [said(count), said(unreliable, "problem"), said([*batch.about_all, *doubts], "doubt")]


def _validation(app: App, shown: ShownValidation) -> list[Part]:
    downloads = []
    for name, words in _DOWNLOADS.items():
        downloads.append(button(words, partial(app.panel.download, f"validation_{name}", shown.files[name])))
    parts = [
        piece("verdict", shown, template="results.html"),
        row(*downloads),
        heading(shown.main_figures.heading),
        column(*map(picture, shown.curves), classes=shown.main_figures.classes),
        said([shown.main_figures.how_to_read, shown.calibration], "quiet"),
        heading("The measures, with their 95% intervals"),
        piece("table", shown.measures),
        heading("Who was left out"),
        said(shown.left_out_in_words),
    ]
    if len(shown.left_out):
        parts.append(piece("table", shown.left_out))
    return [*parts, piece("folded_list", "The verdict in full", plain_sentences(shown.findings))]


def _begin_again(app: App, given: GivenCohort) -> None:
    state = state_of(app)

    def empty() -> None:
        discard(app, given.scans, given.volumes, *given.sheets)
        state.cohorts[state.task] = GivenCohort()
        state.step = "files"

    app.panel.confirm(
        "These patients' files and results go. Have you downloaded what you need?", "Empty everything", empty
    )
