"""This screen measures each tumour, and shows how a feature is spread over the patients."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.jobs.results import MeasuredFeatures, draw_feature, read_features
from radnest.app.jobs.running import run_study
from radnest.app.screens.outlines import shifted_ids
from radnest.app.screens.share import download
from radnest.app.widgets.parts import Part, button, choice, heading, picture, piece, row, said
from radnest.report.feature_meanings import meaning_of
from radnest.report.plain_words import plain_sentences

_TITLE = "Measure each tumour"


def draw(app: App) -> Screen:
    """Give the screen."""
    workspace = app.workspace
    overview = workspace.overview()
    lead = "Each patient is measured alone, so nothing passes from one to another."
    if not overview.is_measured:
        words = f"{overview.taking_part} will be measured: each tumour's brightness, texture and shape."
        arguments = (workspace.path, "extract", False, workspace.are_ids_confirmed)
        measure = button("Measure", lambda: app.panel.start("Measuring", run_study, *arguments), "main")
        return Screen(_TITLE, lead, [said(words), *shifted_ids(app, overview)], measure)

    features: MeasuredFeatures = workspace.ask("features", read_features)
    parts = [
        *described(features),
        row(button("Download the table of features", partial(download, app, "features.csv"))),
    ]
    if features.names:
        name = workspace.memory.get("feature") or next(iter(features.names))
        advice = (
            "A value far from all the others often comes from a faulty scan or outline. Outcomes are not "
            "shown on purpose: picking features by eye would let the test patients sway the model."
        )
        parts += [
            heading("Look at a feature"),
            choice("Feature", features.names, name, lambda new: workspace.memory.update(feature=new)),
            app.panel.steady("feature", partial(_picture, app, name, features.names[name]), "Drawing…"),
            said(advice, "quiet"),
        ]
    return Screen(_TITLE, lead, parts, button("Continue", app.go_on, "main"))


def described(features: MeasuredFeatures) -> list[Part]:
    """Give how many features there are, in all and by family."""
    findings = [sentence.replace("features.csv has", "There are") for sentence in features.findings]
    return [said(plain_sentences(findings), "good"), piece("table", features.families)]


def _picture(app: App, name: str, words: str) -> list[Part]:
    workspace = app.workspace
    overview = workspace.overview()
    drawn = workspace.ask("feature", draw_feature, name, words, overview.unit, overview.synthetic)
    return [said(meaning_of(name)), picture(drawn)]
