"""The checks of printed numbers, and the published model as a calculator."""

from functools import partial
from typing import Any

import ipywidgets as widgets

from radnest.app.controls import button, choice, heading, part, row, said, text
from radnest.app.panels.live import Live
from radnest.app.stages import Stage
from radnest.errors import InputError
from radnest.lessons.published.any_paper import check_row
from radnest.lessons.published.calculator import CHOICES, OUTCOME, ClinicalModel
from radnest.lessons.published.papers import papers
from radnest.lessons.published.pasted import FIELDS, read_pasted
from radnest.lessons.published.recompute import CHECKS
from radnest.report.figures.style import as_png
from radnest.report.figures.yes_no.nomogram import nomogram_figure
from radnest.report.pages.rendering import render

_EXAMPLE = "n = 30, AUC 0.833, accuracy 0.933, MCC 0.792, F1 0.833"


def papers_panel(stage: Stage) -> list[widgets.Widget]:
    return [
        _checks(
            title=paper.title,
            sections=CHECKS[name](paper),
            tables={paper.caption(number): table for number, table in paper.tables.items()},
        )
        for name, paper in papers().items()
    ]


def any_paper_panel(stage: Stage) -> list[widgets.Widget]:
    pasted = widgets.Textarea(_EXAMPLE, rows=3, layout={"width": "620px"})
    boxes = {key: text("", read_pasted(_EXAMPLE).get(key, ""), "80px") for key in FIELDS}
    unreadable: list[InputError] = []

    def read() -> None:
        try:
            fields = read_pasted(pasted.value)
            for key, box in boxes.items():
                box.value = fields.get(key, "")
        except InputError as error:
            unreadable.append(error)
        result.refresh()

    def draw(_: Stage) -> list[widgets.Widget]:
        if unreadable:
            raise unreadable.pop()
        return _finding({key: box.value for key, box in boxes.items()})

    result = Live(stage, draw)
    labelled = [
        widgets.HBox([widgets.Label(FIELDS[key], layout={"width": "175px"}), box], layout={"width": "290px"})
        for key, box in boxes.items()
    ]
    return [
        row(pasted, button("Check the pasted row", read, main=True)),
        said("Or type the numbers, or complete those that were read:", "quiet"),
        row(*labelled),
        button("Check these numbers", result.refresh),
        result,
    ]


def calculator_panel(stage: Stage) -> list[widgets.Widget]:
    model = ClinicalModel.from_paper()
    patient = {name: options[0] for name, options in CHOICES.items()}

    def choose(name: str, value: Any) -> None:
        patient[name] = value
        result.refresh()

    def draw(_: Stage) -> list[widgets.Widget]:
        risk = "high" if model.is_high_risk(patient) else "low"
        words = (
            f"{OUTCOME}: {model.probability(patient):.1%}. At the paper's cut-off of {model.cut_off:.1%}, "
            f"that is {risk} risk."
        )
        figure = nomogram_figure(model.nomogram, OUTCOME, patient)
        return [said(words, "note"), part("picture", as_png(figure, dpi=150), "The nomogram", 780)]

    result = Live(stage, draw)
    return [
        *(
            choice(name, {one: str(one) for one in options}, patient[name], partial(choose, name))
            for name, options in CHOICES.items()
        ),
        result,
        said(
            [model.formula, model.test_performance, "For teaching, not for the care of a patient."], "quiet"
        ),
    ]


def _finding(fields: dict[str, str]) -> list[widgets.Widget]:
    found = check_row(fields)
    parts = [said(found.sentences, found.tone)]
    if found.matrices:
        parts.append(part("table", found.matrix_table()))
    if found.closest:
        parts.append(_checks(sections=[found.closest], unfolded=True))
    if len(found.intervals):
        parts += [heading("What a sample of this size allows"), part("table", found.intervals)]
    return parts


def _checks(**values: Any) -> widgets.HTML:
    return widgets.HTML(render("published.html", **{"title": "", "tables": {}, "unfolded": False} | values))
