"""This screen sets the printed numbers of the five papers beside the recomputed ones."""

from radnest.app.application import App, Screen
from radnest.app.teaching.frame import prose
from radnest.app.teaching.jobs import recompute_papers
from radnest.app.widgets.parts import Part, html
from radnest.study.parallel import Workers


def draw(app: App) -> Screen:
    """Give the screen."""

    def pages() -> list[Part]:
        return [html(page) for page in app.panel.ask("papers", None, recompute_papers)]

    return _screen([app.panel.steady("the five papers", pages, "Recomputing the tables…")])


def printed(workers: Workers) -> Screen:
    """Give the same without a panel."""
    return _screen([html(page) for page in recompute_papers(workers)])


def _screen(parts: list[Part]) -> Screen:
    lead = "Click a table's name to open it. In each cell the printed number stands above the recomputed one."
    return Screen("The five papers, recomputed", lead, [prose("verdicts"), *parts])
