"""This module lets the lesson on leakage run on noise, on one of the user's studies, or on their table."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from radnest.app.application import App
from radnest.app.form import Form, path_of
from radnest.app.studies import StudyShelf
from radnest.app.teaching import experiment, jobs
from radnest.app.widgets.file_box import file_box, name_of
from radnest.app.widgets.parts import Part, choice, column, said
from radnest.errors import listing
from radnest.learning.dataset import Dataset
from radnest.lessons.experiments.leakage import LeakageExperiment, OwnLeakageExperiment
from radnest.study.parallel import Workers
from radnest.study.records.patients import is_synthetic

_ABOUT_A_STUDY = "The study's test set, if it has one, is left out."
_ABOUT_A_TABLE = "Every other usable column counts as a feature."


@dataclass
class LeakageData:
    """This says whose patients the lesson runs on. A `source` that is a path is a study's folder."""

    source: Literal["noise", "table"] | Path
    table: Path | None
    outcome: str
    tables_given: int = 0
    """A file that is given again may have changed, so this count tells it from its earlier self."""

    @classmethod
    def named_in(cls, form: Form, shelf: StudyShelf) -> Self:
        """Give what a form asks for. A table goes before a study."""
        if form.table:
            return cls("table", path_of(form.table), form.outcome)
        if form.study_folder:
            return cls(shelf.root / Path(form.study_folder).expanduser(), None, form.outcome)
        return cls("noise", None, form.outcome)

    def take_table(self, table: Path) -> None:
        """Go over to another table, whose outcome is still to be chosen."""
        self.table = table
        self.outcome = ""
        self.tables_given += 1


def draw(app: App) -> Part:
    """Give the choice of data, and the experiment on them."""
    chosen = app.memory.setdefault("leakage data", LeakageData.named_in(app.form, app.shelf))
    sources: dict[Any, str] = {"noise": "Pure noise"}
    for folder in sorted(app.shelf.paths()):
        sources[folder] = f"My study {folder.name}"
    if isinstance(chosen.source, Path):
        sources.setdefault(chosen.source, f"My study {chosen.source.name}")
    sources["table"] = "A table of mine"

    parts = [choice("Data", sources, chosen.source, partial(setattr, chosen, "source"))]
    if chosen.source == "noise":
        parts.append(experiment.draw(app, LeakageExperiment, {}))
    elif chosen.source == "table":
        parts += _table_controls(app, chosen)
    else:
        parts.append(app.panel.steady(chosen.source, partial(_on_a_study, app, chosen.source)))
    return column(*parts)


def printed(workers: Workers, form: Form, shelf: StudyShelf) -> list[Part]:
    """Give the experiment's result on the data that a form names."""
    chosen = LeakageData.named_in(form, shelf)
    if isinstance(chosen.source, Path):
        data = jobs.read_own_study(workers, chosen.source)
        remark = _ABOUT_A_STUDY
    elif chosen.table is None:
        return experiment.result_parts(jobs.run_experiment(workers, LeakageExperiment, {}))
    elif chosen.outcome:
        data = jobs.read_own_table(workers, chosen.table, chosen.outcome, form.group)
        remark = _ABOUT_A_TABLE
    else:
        columns = jobs.find_outcome_columns(workers, chosen.table)
        return [said(f"Name the outcome too. These columns have two values: {listing(columns)}.", "note")]
    result = jobs.run_experiment(workers, OwnLeakageExperiment, _fields_for(data))
    return [said(remark, "quiet"), *experiment.result_parts(result)]


def _on_a_study(app: App, folder: Path) -> list[Part]:
    data = app.panel.ask("own data", folder, jobs.read_own_study, folder)
    return [said(_ABOUT_A_STUDY, "quiet"), _experiment_on(app, data, folder)]


def _table_controls(app: App, chosen: LeakageData) -> list[Part]:
    label = "A table of features (Excel or CSV), a row a patient"
    parts = [file_box(app.panel, app.memory, "table", label, app.panel.scratch, chosen.take_table)]
    if chosen.table:
        name = ("table", chosen.tables_given)
        parts.append(said(f"The table is {name_of(chosen.table)}."))
        parts.append(app.panel.steady(name, partial(_outcome_and_experiment, app, chosen)))
    return parts


def _outcome_and_experiment(app: App, chosen: LeakageData) -> list[Part]:
    headers = app.panel.ask("outcome columns", chosen.tables_given, jobs.find_outcome_columns, chosen.table)
    options = {"": "Choose a column"} | {header: header for header in headers}
    parts = [choice("Outcome", options, chosen.outcome, partial(setattr, chosen, "outcome"))]
    source = (chosen.tables_given, chosen.outcome)

    def on_the_table() -> list[Part]:
        arguments = (chosen.table, chosen.outcome, app.form.group)
        data = app.panel.ask("own data", source, jobs.read_own_table, *arguments)
        return [said(_ABOUT_A_TABLE, "quiet"), _experiment_on(app, data, source)]

    if chosen.outcome:
        parts.append(app.panel.steady(source, on_the_table))
    return parts


def _experiment_on(app: App, data: Dataset, source: Hashable) -> Part:
    return experiment.draw(app, OwnLeakageExperiment, _fields_for(data), source)


def _fields_for(data: Dataset) -> dict[str, Any]:
    return {"data": data, "invented": is_synthetic(data.features.index)}
