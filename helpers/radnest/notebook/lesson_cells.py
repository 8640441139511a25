"""The calls that the cells of 08_lessons make. Each stands alone, so lessons can be run in any order."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from radnest.errors import InputError
from radnest.lessons.experiments import experiment
from radnest.notebook.panels.lessons import experiment_panel
from radnest.notebook.stages import Stages, Stopped


def lesson(name: str) -> None:
    Stages().show(name, lambda stage: experiment_panel(stage, experiment(name)))


def leakage_lesson(variables: Mapping[str, Any]) -> None:
    """`variables` are the notebook's, among which the form may name a study or a table."""
    from radnest.notebook.colab import study_root
    from radnest.notebook.form import Form
    from radnest.notebook.panels.leakage import leakage_panel

    try:
        form = Form.read(variables)
    except InputError as error:
        raise Stopped(str(error)) from None
    Stages().show("leakage", partial(leakage_panel, form=form, root=study_root(form.use_drive)))
