"""A lesson's experiment: its sliders, and what comes out."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import ipywidgets as widgets
from pydantic.fields import FieldInfo

from radnest.app.controls import button, choice, part, row, said, slider
from radnest.app.panels.live import Live
from radnest.app.stages import Stage
from radnest.lessons.experiments.experiment import Experiment
from radnest.report.figures.style import as_png, mark_if_synthetic

_PIXELS_AN_INCH = 100


def experiment_panel(stage: Stage, kind: type[Experiment], **given: Any) -> list[widgets.Widget]:
    """`given` holds the fields that have no control."""
    settings: dict[str, Any] = {}

    def turn(name: str, value: Any) -> None:
        settings[name] = value
        result.refresh()

    result = Live(stage, lambda _: shown(kind(**given, **settings)))
    fields = kind.model_fields.items()
    controls = [_control(field, partial(turn, name)) for name, field in fields if field.title]
    return [*controls, button("Back to the start", stage.redraw), result]


def _control(field: FieldInfo, turn: Callable[[Any], None]) -> widgets.Widget:
    if options := get_args(field.annotation):
        return choice(str(field.title), {words: words for words in options}, field.default, turn)
    low, high = field.metadata
    return slider(str(field.title), field.default, low.ge, high.le, turn)


def shown(experiment: Experiment) -> list[widgets.Widget]:
    pictures = [
        part(
            "picture",
            as_png(mark_if_synthetic(figure, experiment.synthetic), dpi=150),
            words,
            round(_PIXELS_AN_INCH * figure.get_figwidth()),
        )
        for words, figure in experiment.figures().items()
    ]
    table = experiment.table()
    return [
        said(experiment.sentences(), "note"),
        row(*pictures),
        *([] if table is None else [part("table", table)]),
    ]
