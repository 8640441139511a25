"""The calls that the cells of 07_published_tables make. Each stands alone."""

from radnest.notebook.panels import published
from radnest.notebook.stages import Stages


def five_papers() -> None:
    Stages().show("papers", published.papers_panel)


def any_paper() -> None:
    Stages().show("any paper", published.any_paper_panel)


def calculator() -> None:
    Stages().show("calculator", published.calculator_panel)
