"""The calls that the cells of 07_published_tables make. Each stands alone."""

from collections.abc import Mapping
from typing import Any

from radnest.app.panels import published
from radnest.app.stages import Stages


def five_papers() -> None:
    Stages().show("papers", published.papers_panel)


def any_paper() -> None:
    Stages().show("any paper", published.any_paper_panel)


def calculator() -> None:
    Stages().show("calculator", published.calculator_panel)


def on_other_patients(variables: Mapping[str, Any]) -> None:
    """`variables` are the notebook's. A preset in its form starts the work without a click."""
    from radnest.app.form import read_or_stop
    from radnest.app.hosts.colab import study_root
    from radnest.app.panels.beside import Beside

    form, stages = read_or_stop(variables), Stages()
    beside, stages.may_work = Beside(form, study_root(form.use_drive)), bool(form.preset)
    stages.show("choices", beside.choices_panel)
    stages.show("tables", beside.tables_panel)
