"""This module gives an experiment's controls, and what comes out at their present positions."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, get_args

from radnest.app.application import App
from radnest.app.teaching.jobs import ExperimentResult, run_experiment
from radnest.app.widgets.parts import Part, button, choice, column, picture, piece, row, said, slider
from radnest.lessons.experiments.experiment import Experiment


def draw(app: App, kind: type[Experiment], data: Mapping[str, Any], source: Hashable = None) -> Part:
    """Give the controls above the result. `data` has the fields without a control, and `source` names it."""
    moved: dict[str, Any] = app.memory.setdefault(kind.__name__, {})

    def result() -> list[Part]:
        key = (kind, source, dict(moved))
        return result_parts(app.panel.ask("experiment", key, run_experiment, kind, {**data, **moved}))

    outcome = app.panel.steady((kind.__name__, source), result, "Working it out…")
    controls = _controls(kind, moved)
    if app.panel.is_a_slider_moving and "rn-stale" not in outcome.classes:
        outcome.classes += ("rn-stale",)
    reset = button("Back to the start", moved.clear)
    return column(row(*controls, classes="rn-fields"), row(reset), outcome, key=kind.__name__)


def result_parts(result: ExperimentResult) -> list[Part]:
    """Give an experiment's sentences, figures and table."""
    parts = [said(result.sentences, "note"), row(*map(picture, result.pictures), classes="rn-pictures")]
    if result.table is not None:
        parts.append(piece("table", result.table))
    return parts


def _controls(kind: type[Experiment], moved: dict[str, Any]) -> list[Part]:
    """Give a list or a slider for each field that has a title. Using one notes its value in `moved`."""
    controls = []
    for name, field in kind.model_fields.items():
        if not field.title:
            continue
        value = moved.get(name, field.default)
        move = partial(moved.__setitem__, name)
        options = get_args(field.annotation)
        if options:
            control = choice(field.title, {words: words for words in options}, value, move)
        else:
            lowest, highest = field.metadata
            control = slider(field.title, value, lowest.ge, highest.le, move)
        control.key = kind.__name__  # Several lessons have a slider of the same label.
        controls.append(control)
    return controls
