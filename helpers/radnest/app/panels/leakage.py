"""The lesson on leakage, which also runs on the user's own study or table."""

import tempfile
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from radnest.app.controls import choice, said
from radnest.app.form import Form, path_of
from radnest.app.panels.lessons import experiment_panel
from radnest.app.stages import Stage
from radnest.app.widgets.file_input import FileInput
from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.lessons.experiments import own_data
from radnest.lessons.experiments.leakage import LeakageExperiment, OwnLeakageExperiment
from radnest.study.records.patients import is_synthetic
from radnest.study.study import Study

_NOISE, _TABLE = 0, 1


def leakage_panel(stage: Stage, form: Form, root: Path) -> list[widgets.Widget]:
    """`root` holds the user's studies."""
    source = stage.memory.get("source", _TABLE if form.table else form.study_folder or _NOISE)
    studies = {
        path.parent.name: f"My study {path.parent.name}" for path in sorted(root.glob("*/protocol.yaml"))
    }
    sources: dict[Any, str] = {_NOISE: "Pure noise"} | studies | {_TABLE: "A table of mine"}
    parts = [choice("Data", sources, source, lambda new: _remember(stage, source=new))]
    try:
        if source == _NOISE:
            parts += experiment_panel(stage, LeakageExperiment)
        elif source == _TABLE:
            _add_table(parts, stage, form)
        else:
            data = own_data.read_study(Study(root / Path(source).expanduser()))
            parts += [said("The study's test set, if it has one, is left out.", "quiet"), *_on(stage, data)]
    except (InputError, OSError) as error:
        parts.append(stage.refuse(error))
    return parts


def _add_table(parts: list[widgets.Widget], stage: Stage, form: Form) -> None:
    """Adds to `parts` as it goes, so that the controls are still there when a table is refused."""
    table, outcome = stage.memory.get("table", path_of(form.table)), stage.memory.get("outcome", form.outcome)
    if "uploads" not in stage.memory:
        stage.memory["uploads"] = Path(tempfile.mkdtemp(prefix="radnest-"))
    label = "A table of features (Excel or CSV), a row a patient"
    parts.append(
        FileInput(label, stage.memory["uploads"], lambda new: _remember(stage, table=new, outcome=""), table)
    )
    if table:
        columns = {"": "Choose a column", **{name: name for name in own_data.outcome_columns(table)}}
        parts.append(choice("Outcome", columns, outcome, lambda new: _remember(stage, outcome=new)))
        if outcome:
            data = own_data.read_feature_table(table, outcome, form.group)
            parts += [said("Every other usable column counts as a feature.", "quiet"), *_on(stage, data)]


def _on(stage: Stage, data: Dataset) -> list[widgets.Widget]:
    return experiment_panel(
        stage, OwnLeakageExperiment, data=data, invented=is_synthetic(data.features.index)
    )


def _remember(stage: Stage, **choices: Any) -> None:
    stage.memory.update(choices)
    stage.redraw()
