"""The calls that the cells of 08_lessons make. Each stands alone, so lessons can be run in any order."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from radnest.app.panels.lessons import experiment_panel
from radnest.app.stages import Stages
from radnest.lessons.experiments import load_experiment


def lesson(name: str) -> None:
    Stages().show(name, lambda stage: experiment_panel(stage, load_experiment(name)))


def leakage_lesson(variables: Mapping[str, Any]) -> None:
    """`variables` are the notebook's, among which the form may name a study or a table."""
    from radnest.app.form import read_or_stop
    from radnest.app.hosts.colab import study_root
    from radnest.app.panels.leakage import leakage_panel

    form = read_or_stop(variables)
    Stages().show("leakage", partial(leakage_panel, form=form, root=study_root(form.use_drive)))
