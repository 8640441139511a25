"""This screen says what training will do, and starts it. Nothing else in the app scores a test set."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from radnest.app.application import App, Screen
from radnest.app.background.progress import duration_in_words
from radnest.app.form import Form
from radnest.app.glossary import glossary_for
from radnest.app.hosts import colab
from radnest.app.jobs.results import read_results
from radnest.app.jobs.running import fill_study, install_and_run
from radnest.app.jobs.standing import Overview, TrainingPlan
from radnest.app.screens.changes import what_has_changed
from radnest.app.screens.outlines import shifted_ids
from radnest.app.sheets.study_columns import leak_warnings
from radnest.app.widgets.parts import Part, button, choice, column, folded, piece, row, said
from radnest.errors import InputError, counted, listing
from radnest.protocol import to_yaml
from radnest.protocol.workflows import WORKFLOWS, Workflow
from radnest.report.plain_words import plain, plain_sentences

_TEST_SETS = {None: "15%, if that gives enough patients", 0.0: "None: nested validation alone"} | {
    percent / 100: f"{percent}% of the patients" for percent in (10, 15, 20, 25, 30)
}
_REPEATS = {1: "1 (a quick look)", 2: "2", 3: "3 (usual)", 5: "5", 10: "10"}
_SEEDS = {seed: str(seed) for seed in range(10)}
_MOST_PREDICTORS_NAMED = 25


def draw(app: App) -> Screen:
    """Give the screen."""
    workspace = app.workspace
    overview = workspace.overview()
    plan = overview.plan
    assert plan
    parts = [*_settings(app), piece("facts", _facts(app, overview, plan))]
    notices = shifted_ids(app, overview)
    cohort = workspace.inspection().cohort
    if cohort:
        notices.append(leak_warnings(cohort))
    misreadings = plain_sentences(workspace.study.misreadings())
    notices.append(said(misreadings, "problem"))
    if overview.is_trained and not misreadings:
        results = workspace.ask("results", read_results)
        notices.append(said(f"The model is trained with these settings. {results.card.headline}", "note"))
        main = button("Continue", app.go_on, "main")
    else:
        if app.panel.is_at_work:
            notices.append(said("Keep this tab open: closing or reloading it may stop the work.", "quiet"))
        elif workspace.notes.was_training:
            notices.append(
                said("Training was interrupted. Start it again, and it goes on from there.", "doubt")
            )
        elif overview.had_results and not misreadings:
            notices += what_has_changed(app)
        notices.append(said(plain(_refusal(plan)), "problem"))
        main = button("Start training", partial(_start, app), "main", enabled=not app.panel.is_at_work)
    lead = "A model is built on some patients and judged on others, whom it has never seen."
    return Screen("Train the model", lead, [*parts, glossary_for("train"), column(*notices)], main)


def _refusal(plan: TrainingPlan) -> str:
    """Give why training cannot start. On Colab a missing package is no reason, since it is installed then."""
    if colab.on_colab() and "pip install" in plan.refusal:
        return ""
    return plan.refusal


def _settings(app: App) -> list[Part]:
    workspace = app.workspace
    protocol = workspace.study.protocol

    def choose(name: str, value: object) -> None:
        workspace.set({name: value})
        workspace.notes.chosen_for_training[name] = value
        workspace.save_notes()

    def setting(label: str, options: Mapping[Any, str], name: str, value: object) -> Part:
        return choice(label, options, value, partial(choose, name))

    test_share = protocol.split.test_share
    test_sets = dict(_TEST_SETS)
    if test_share:
        test_sets.setdefault(test_share, f"{100 * test_share:g}% of the patients")
    seed = setting("Number that fixes every random choice", _SEEDS, "seed", protocol.seed)
    return [
        *workflow_choice(app),
        row(
            setting("Test set", test_sets, "split.test_share", test_share),
            setting(
                "Repeats of the cross-validation", _REPEATS, "validation.repeats", protocol.validation.repeats
            ),
            classes="rn-fields",
        ),
        folded("More options", workspace.memory, lambda: [seed]),
    ]


def workflow_choice(app: App) -> list[Part]:
    """Give the list of workflows, with a sentence on the chosen one."""
    preset = app.workspace.study.protocol.preset
    titles = {name: workflow.title for name, workflow in WORKFLOWS.items()}
    workflow = WORKFLOWS.get(preset, Workflow(preset, "These settings came with the study.", ""))
    return [choice("Workflow", titles, preset, partial(_choose_workflow, app)), piece("workflow", workflow)]


def _choose_workflow(app: App, preset: str) -> None:
    workspace = app.workspace
    before = workspace.study.protocol
    workspace.change(lambda study: study.set(workspace.notes.chosen_for_training, preset))
    if workspace.study.inputs.is_synthetic_example:
        example = workspace.study.inputs.example
        app.panel.start("Fitting the example to this workflow", fill_study, workspace.path, example, Form())
        return
    after = workspace.study.protocol
    if after.endpoint != before.endpoint and not after.table.outcome:
        # A workflow's paper has its own rule for a response, but the user has settled theirs already.
        workspace.set({f"endpoint.{name}": value for name, value in before.endpoint})


def _facts(app: App, overview: Overview, plan: TrainingPlan) -> dict[str, str]:
    """Give what will be used, how long it will take, and how often the test set has been scored."""
    predictors = []
    if overview.outlines:
        predictors.append("The features of each scan")
    if plan.sheet_features:
        predictors.append(f"{counted(plan.sheet_features, 'image feature')} from the sheet")
    if plan.sheet_predictors:
        predictors.append(listing(plan.sheet_predictors, _MOST_PREDICTORS_NAMED))
    facts = {"Predictors": ". ".join(predictors) + "."}
    if not plan.development:
        return facts

    notes = " ".join(plain_sentences(plan.split_notes))
    facts["It will predict"] = f"The {plan.predicts}."
    facts["Built and cross-validated on"] = f"{plan.development}."
    facts["Set aside as the test set"] = f"{plan.test or 'Nobody'}. {notes}"
    if plan.test or plan.scorings:
        facts["The test set has been scored"] = _scorings(plan.scorings)
    if not overview.is_trained:
        facts["Time"] = f"{duration_in_words(plan.seconds).capitalize()}. You can stop, and go on later."
    return facts


def _scorings(count: int) -> str:
    if not count:
        return "Never."
    times = "Once" if count == 1 else f"{count} times"
    return f"{times}. The report counts each scoring, since trying again and again flatters a model."


def _start(app: App) -> None:
    workspace = app.workspace
    overview = workspace.overview()
    plan = overview.plan
    assert plan
    if _refusal(plan):
        raise InputError("Training cannot start. See the reason above.")
    if overview.shifted_ids and not workspace.are_ids_confirmed:
        raise InputError("Answer the question above first.")

    def note_training(is_under_way: bool) -> None:
        workspace.notes.was_training = is_under_way
        workspace.notes.unseen_steps.clear()
        workspace.save_notes()

    def show_results(_: object) -> None:
        workspace.study.catch_up()
        workspace.notes.trained_with = to_yaml(workspace.study.protocol)
        note_training(False)
        if app.place == "train" and "results" in app.itinerary.steps:
            app.go("results")

    def start() -> None:
        app.panel.refuse_if_busy()
        arguments = (
            workspace.path,
            bool(plan.needs_new_split),
            workspace.are_ids_confirmed,
            colab.on_colab(),
        )
        app.panel.start(
            "Training",
            install_and_run,
            *arguments,
            then=show_results,
            on_failure=partial(note_training, False),
            on_stop=partial(note_training, False),
        )
        note_training(True)

    if plan.needs_new_split:
        app.panel.confirm(
            f"{plain(plan.needs_new_split)} The report will say so.", "Draw a new test set", start
        )
    elif plan.scorings and plan.test:
        question = "Train again? That replaces the results, and scores the test set once more."
        app.panel.confirm(question, "Train again", start)
    else:
        start()
