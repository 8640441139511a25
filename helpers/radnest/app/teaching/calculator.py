"""This screen offers a published clinical model as a calculator."""

from functools import cache, partial
from typing import Any

from radnest.app.application import App, Screen
from radnest.app.teaching.frame import prose
from radnest.app.teaching.jobs import draw_nomogram
from radnest.app.widgets.parts import Part, ScreenFigure, choice, picture, piece, row, said
from radnest.lessons.published.calculator import CHOICES, OUTCOME, ClinicalModel
from radnest.study.parallel import Workers

_published_model = cache(ClinicalModel.from_paper)


def draw(app: App) -> Screen:
    """Give the screen."""
    patient: dict[str, Any] = app.memory.setdefault("patient", _first_patient())
    controls = []
    for name, answers in CHOICES.items():
        options = {answer: str(answer) for answer in answers}
        controls.append(choice(name, options, patient[name], partial(patient.__setitem__, name)))

    def result() -> list[Part]:
        return _result(patient, app.panel.ask("nomogram", dict(patient), draw_nomogram, patient))

    shown = app.panel.steady("nomogram", result, "Working it out…")
    return _screen([row(*controls, classes="rn-fields rn-narrow"), shown])


def printed(workers: Workers) -> Screen:
    """Give the result for one patient, without controls."""
    patient = _first_patient()
    return _screen([piece("facts", patient), *_result(patient, draw_nomogram(workers, patient))])


def _first_patient() -> dict[str, Any]:
    return {name: answers[0] for name, answers in CHOICES.items()}


def _screen(parts: list[Part]) -> Screen:
    model = _published_model()
    small_print = said([model.formula, model.test_performance], "quiet")
    lead = "For teaching, not for the care of a patient."
    return Screen("A published model as a calculator", lead, [prose("calculator"), *parts, small_print])


def _result(patient: dict[str, Any], nomogram: ScreenFigure) -> list[Part]:
    model = _published_model()
    risk = "high" if model.is_high_risk(patient) else "low"
    words = (
        f"{OUTCOME}: {model.probability(patient):.1%}. At the paper's cut-off of {model.cut_off:.1%}, "
        f"that is {risk} risk."
    )
    return [said(words, "note"), picture(nomogram)]
