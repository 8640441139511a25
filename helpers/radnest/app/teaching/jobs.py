"""These jobs do the slow work of the teaching notebooks. Only `run_workflow` writes anything."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from radnest.app.form import Form
from radnest.app.hosts.installing import equip_for_training
from radnest.app.widgets.parts import ScreenFigure
from radnest.columns import DOSE_CAVEAT, is_dose
from radnest.errors import InputError, counted
from radnest.examples.studies import use_example
from radnest.learning.dataset import Dataset
from radnest.lessons.experiments import own_data
from radnest.lessons.experiments.experiment import Experiment
from radnest.lessons.published.any_paper import RowFinding, check_row
from radnest.lessons.published.calculator import OUTCOME, ClinicalModel
from radnest.lessons.published.layouts import LAYOUTS
from radnest.lessons.published.papers import papers
from radnest.lessons.published.recompute import CHECKS
from radnest.lessons.published.rerun import copy_under_preset, ids_in_test_set, open_workflow_study
from radnest.lessons.published.results import WorkflowResults
from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.figures.style import as_png, mark_if_synthetic
from radnest.report.pages.rendering import render
from radnest.study.parallel import Workers
from radnest.study.records.inputs import Inputs
from radnest.study.study import Study

_DOTS_AN_INCH = 150
_PIXELS_AN_INCH = 100
"""A figure is shown with fewer pixels than it has, so that it is sharp on a dense screen too."""
_NOMOGRAM_WIDTH = 780


@dataclass(frozen=True, eq=False)
class ExperimentResult:
    """This is what comes out of an experiment at one position of its controls."""

    sentences: list[str]
    pictures: list[ScreenFigure]
    table: pd.DataFrame | None


@dataclass(frozen=True)
class WorkflowRun:
    """This is a finished run of a paper's workflow. `tables` is HTML, with the paper's beside its own."""

    folder: Path
    tables: str
    findings: list[str]
    remarks: list[str]


# The lessons


def run_experiment(_: Workers, kind: type[Experiment], settings: Mapping[str, Any]) -> ExperimentResult:
    """Do an experiment, and draw its figures."""
    experiment = kind(**settings)
    pictures = []
    for words, figure in experiment.figures().items():
        png = as_png(mark_if_synthetic(figure, experiment.synthetic), dpi=_DOTS_AN_INCH)
        pictures.append(ScreenFigure(png, words, round(_PIXELS_AN_INCH * figure.get_figwidth())))
    return ExperimentResult(experiment.sentences(), pictures, experiment.table())


def read_own_study(workers: Workers, folder: Path) -> Dataset:
    """Give a study's patients, without its test set."""
    return own_data.read_study(Study(folder, workers))


def find_outcome_columns(_: Workers, table: Path) -> list[str]:
    """Give the headers of a table's columns that have two values."""
    return list(own_data.outcome_columns(table))


def read_own_table(_: Workers, table: Path, outcome: str, group: str) -> Dataset:
    """Give the patients of a table of features."""
    return own_data.read_feature_table(table, outcome, group)


# The published tables


def recompute_papers(_: Workers) -> list[str]:
    """Give HTML for each paper, with its printed numbers above the recomputed ones."""
    pages = []
    for preset, paper in papers().items():
        tables = {paper.caption(number): table for number, table in paper.tables.items()}
        sections = CHECKS[preset](paper)
        pages.append(
            render("published.html", title=paper.title, sections=sections, tables=tables, unfolded=False)
        )
    return pages


def check_numbers(_: Workers, fields: Mapping[str, str]) -> RowFinding:
    """Find the counts of patients that can lie behind a row of metrics."""
    return check_row(fields)


def draw_nomogram(_: Workers, patient: dict[str, Any]) -> ScreenFigure:
    """Draw the published model's nomogram, with a patient marked on it."""
    figure = nomogram_figure(ClinicalModel.from_paper().nomogram, OUTCOME, patient)
    return ScreenFigure(as_png(figure, dpi=_DOTS_AN_INCH), "The nomogram", _NOMOGRAM_WIDTH)


def run_workflow(
    workers: Workers, folder: Path, example: str, preset: str, form: Form, may_install: bool
) -> WorkflowRun:
    """Run a paper's workflow on the patients of the study in `folder`, whose own results stay as they are.

    `example` names the patients to use if that study has none yet.
    """
    study, remark = _study_for_workflow(Study(folder, workers), example, preset, form)
    if may_install:
        equip_for_training(study.protocol, workers.say)
    findings = study.run()

    paper = papers()[preset]
    comparisons = LAYOUTS[preset](paper, WorkflowResults(study.folder))
    patients = study.patients()
    tables = render(
        "beside.html",
        title=paper.title,
        event=patients.cohort.outcome_kind.labels[1],
        synthetic=patients.synthetic,
        comparisons=comparisons,
    )
    row_names = []
    for comparison in comparisons:
        row_names += [cells[0] for cells in comparison.own.to_numpy()]
    remarks = [remark]
    if any(is_dose(name) for name in row_names):
        remarks.insert(0, DOSE_CAVEAT)
    return WorkflowRun(study.folder.path, tables, findings["train"], remarks)


def _study_for_workflow(source: Study, example: str, preset: str, form: Form) -> tuple[Study, str]:
    """Give a study that is ready to run, and a remark on its patients. An example is fitted to the preset."""
    form = form.model_copy(update={"preset": ""})
    name = source.folder.path.name
    if source.inputs.example or source.inputs.table:
        example = source.inputs.example
    if example:
        study = open_workflow_study(source, preset)
        study.inputs = Inputs()
        form.apply_to(study)
        use_example(study, example)
        return study, study.inputs.credit
    if source.inputs.table is None:
        raise InputError(f"The study “{name}” has no sheet yet. Give it its files in 01_preprocess.")

    study = copy_under_preset(source, preset)
    form.apply_to(study)
    left_out = len(ids_in_test_set(source))
    if not left_out:
        return study, ""
    return study, f"The test set of “{name}” ({counted(left_out, 'patient')}) was left out."
