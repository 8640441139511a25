"""This screen gives the verdict first, and then the figures and tables, each with the patients behind it."""

from functools import partial

from radnest.app.application import App, Screen
from radnest.app.glossary import glossary_for
from radnest.app.itinerary import notebook_for
from radnest.app.jobs.results import Results, read_figure, read_results
from radnest.app.jobs.running import finish_study
from radnest.app.main_figures import MAIN_FIGURES
from radnest.app.screens.changes import what_has_changed
from radnest.app.screens.viewer_maps import way_to_the_maps
from radnest.app.widgets.parts import Part, button, choice, column, folded, heading, picture, piece, said
from radnest.report.plain_words import plain_sentences

_FULL_WIDTH = 720


def draw(app: App) -> Screen:
    """Give the screen."""
    waiting = screen_without_results(app, "Results")
    if waiting:
        return waiting
    workspace = app.workspace
    results: Results = workspace.ask("results", read_results)
    curves = []
    main = MAIN_FIGURES[results.kind]
    for name in main.titles:
        if name in results.figures:
            curves.append(
                app.panel.steady(name, partial(_figure, app, name, name, main.width_of(name)), "Drawing…")
            )
    parts = [
        said(plain_sentences(workspace.study.misreadings()), "problem"),
        verdict(results),
        glossary_for(f"results of {results.kind}"),
        heading(main.heading),
        column(*curves, classes=main.classes),
        said(main.how_to_read, "quiet"),
        *leading_features(results),
        app.panel.steady("maps", partial(way_to_the_maps, app), ""),
        *table_2(results),
        *table_3(results),
        folded("More figures", workspace.memory, partial(_more_figures, app, results)),
        piece("folded_table", "Every measure of your model", results.measures),
        piece("folded_list", "The verdict in full", plain_sentences(results.findings)),
    ]
    lead = "A poor result is a result. Changing settings until it improves would make it untrue."
    return Screen("The results", lead, parts, button("Continue", app.go_on, "main"))


def screen_without_results(app: App, title: str) -> Screen | None:
    """Give a screen that says why there are no results to show, or None if there are."""
    workspace = app.workspace
    overview = workspace.overview()
    if overview.is_reported:
        return None
    if overview.is_trained and not workspace.study.misreadings():
        start = partial(app.panel.start, "Writing the report", finish_study, workspace.path)
        news = said(
            "The model is trained. Its figures and its report are still to be made; nothing is scored again."
        )
        return Screen(
            title,
            "One short step remains.",
            [news],
            button("Make the figures and the report", start, "main"),
        )

    parts = [said("The model has not been trained yet.", "note")]
    if app.panel.is_at_work:
        parts = [said("The results appear here when training has finished.", "note")]
    elif overview.had_results:
        parts = what_has_changed(app)
    lead = "There are no results for the study as it now stands."
    if "train" in app.itinerary.steps:
        return Screen(title, lead, parts, button("Go to Train", partial(app.go, "train"), "main"))
    return Screen(
        title, lead, [*parts, said(f"Open the notebook {notebook_for('train')} to train it.", "note")]
    )


def last_results(app: App) -> list[Part]:
    """Give what a saved notebook is to show: the study's verdict, if it has one."""
    if app.opened is None:
        return []
    workspace = app.opened
    parts = [heading(f"The study “{workspace.name}”")]
    if workspace.study.inputs.table is None:
        return parts
    overview = workspace.overview()
    if overview.synthetic:
        parts.append(piece("synthetic"))
    if overview.is_trained:
        return [*parts, verdict(workspace.ask("results", read_results))]
    if overview.plan:
        parts.append(
            said(f"{overview.taking_part} can be used. No model is trained with the present settings.")
        )
    return parts


def verdict(results: Results) -> Part:
    """Give the card: one sentence, the estimate against chance and the simpler models, and the cautions."""
    return piece("verdict", results, template="results.html")


def leading_features(results: Results) -> list[Part]:
    """Give the features that the final model leans on most, if the study has been explained."""
    if not results.leading:
        return []
    caveats = ["These are associations in your patients, not causes.", results.dose_caveat]
    if results.card.checks[0].grade == "problem":
        caveats = ["Since the model did not beat chance, these may well be accidents of this sample."]
    return [
        heading("What the model leans on"),
        piece("leading_features", results.leading, template="results.html"),
        said(" ".join(caveats), "quiet"),
    ]


def table_2(results: Results) -> list[Part]:
    """Give the main measure of the models that were compared, and fold the rest of Table 2 away."""
    nested = results.nested
    words = (
        f"{nested.measure_name} with its 95% interval, in {nested.name} of {nested.size}. Your model had "
        f"{nested.value:.2f} there. Report that, and not the best cell here, which owes part of its lead to "
        "luck."
    )
    parts = [heading("Other models, for comparison"), said(words, "quiet")]
    if len(results.models):
        parts.append(piece("table", results.models))
    for split, rows in results.table_2.groupby("Validation", sort=False):
        behind = results.test if "test" in str(split) and results.test else nested
        title = f"Every measure of every model: {str(split).lower()}, {behind.size}"
        parts.append(piece("folded_table", title, rows.drop(columns="Validation")))
    return parts


def table_3(results: Results) -> list[Part]:
    """Give the paper's Table 3, folded, with which model and which patients it is about."""
    if results.table_3 is None:
        return []
    nested = results.nested
    measure = nested.measure_name
    behind = f"the {results.test.size} of the test set only, so it is rough" if results.test else nested.size
    words = [
        f"Stability says how often a feature was selected in the folds of {nested.size}. Each feature's own "
        f"{measure} comes from {behind}: above {nested.chance:g}, higher values go with "
        f"{results.pointing_to}."
    ]
    if results.table_3_is_of_another_model:
        words.append(
            "This ranks the features of a logistic model that is fitted only for this "
            "table. So its order may differ from the list above, which is about your model."
        )
    return [
        piece(
            "folded_table",
            "How steadily features were selected",
            results.table_3,
            " ".join(words),
        )
    ]


def _figure(app: App, topic: str, name: str, width: int) -> list[Part]:
    return [picture(app.workspace.ask(topic, read_figure, name, width))]


def _more_figures(app: App, results: Results) -> list[Part]:
    memory = app.workspace.memory
    titles = {
        name: title
        for name, title in results.figures.items()
        if name not in MAIN_FIGURES[results.kind].titles
    }
    name = memory["figure"] if memory.get("figure") in titles else next(iter(titles))
    return [
        choice("Figure", titles, name, lambda new: memory.update(figure=new)),
        app.panel.steady("figure", partial(_figure, app, "figure", name, _FULL_WIDTH), "Drawing…"),
        said("The report has every figure with its caption.", "quiet"),
    ]
