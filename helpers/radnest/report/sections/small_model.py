"""The small model: its equation, a worked example, and its nomogram."""

from dataclasses import replace

import numpy as np
import pandas as pd

from radnest.columns import readable_category
from radnest.fitted.links import Link
from radnest.learning.selection.small_model import MOST_TERMS, PATIENTS_A_TERM
from radnest.model.frozen import FrozenModel
from radnest.report.document.parts import Answer, Block, Paragraph, Picture, ReportTable, Section
from radnest.report.equation import Equation, EquationTerm, in_full
from radnest.report.evidence import Evidence
from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.sections.terms import is_zero_or_one
from radnest.report.tables.main_paper import measures_table
from radnest.report.words import capital
from radnest.stats.nomogram import Nomogram, round_marks

_PROSE = Prose(__name__)
_TITLE = "The small model"
_UNKNOWN = "not recorded"
_MOST_WHOLE_MARKS = 8
_STEPS_WRITTEN_PLAINLY = (0.001, 1000)
_ROOM_AT_THE_ENDS = 0.08
"""A round mark is left out if it lies within this fraction of a scale's length from one of its ends."""


def small_model(evidence: Evidence) -> Section | None:
    """Write all that a reader needs to work the small model by hand, if the study has one."""
    model = evidence.small_model
    if model is None:
        return None
    kind = evidence.outcome_kind
    parts = REPORT_PARTS[kind.name]
    equation = Equation.of(model.predictor)
    link = replace(model.predictor.link, intercept=0, slope=1)  # The equation holds the calibration already.

    measures = ReportTable(
        "table_small_measures",
        "Every measure of the small model",
        measures_table(evidence.table("small_model"), kind),
        "Estimates with 95% intervals. "
        + parts.prose.write("threshold_note", kind=kind, threshold=link.threshold),
    )
    blocks: list[Block] = [_table_of_terms(evidence, model, equation), measures]
    blocks.append(_nomogram(evidence, model, equation, link))

    summary = _PROSE.write(
        "how_to_use",
        equation=equation,
        to_a_prediction=parts.prose.write("from_the_equation", kind=kind, link=link),
        example=[f"{term.symbol} = {in_full(term.example)}" for term in equation.terms],
        prediction=kind.show(float(link.predict(np.array(equation.of_the_example)))),
    )
    methods = _PROSE.write(
        "methods",
        kind=kind,
        regression=parts.prose.write("simple_regression"),
        most=MOST_TERMS,
        patients_a_term=PATIENTS_A_TERM,
        beside_combat="combat" in evidence.steps_run,
    )
    return Section(
        _TITLE,
        blocks,
        numbers={"small_model": pd.DataFrame(map(vars, equation.terms)).assign(intercept=equation.intercept)},
        summary=summary,
        main_methods=[Paragraph(methods, lead="Small model.")],
        answers={
            "METRICS 25": Answer("Yes", "Results: Comparison with simpler models"),
            "TRIPOD+AI 22": Answer("Draft", "Results: Small model. Say where the final model's file is."),
        },
    )


def _table_of_terms(evidence: Evidence, model: FrozenModel, equation: Equation) -> ReportTable:
    lines = []
    for term in equation.terms:
        line = {
            "Symbol": term.symbol,
            "Predictor": _describe_predictor(evidence, model, term),
            "Weight": in_full(term.weight),
            "Per step of": in_full(term.step),
            "Limits": f"{in_full(term.lowest)} to {in_full(term.highest)}",
            "If missing": in_full(term.if_missing),
        }
        lines.append(line)
    derived = [name for name in model.predictor.columns if name not in model.recipe.given]
    note = _PROSE.write("note", evidence=evidence, equation=equation, derived=derived)
    return ReportTable("table_small_model", "Predictors of the small model", pd.DataFrame(lines), note)


def _describe_predictor(evidence: Evidence, model: FrozenModel, term: EquationTerm) -> str:
    """Name a predictor so that a reader can find its value: an image feature also by its column."""
    name = evidence.name_of(term.column)
    if term.category is not None:
        known = model.predictor.members[0].encoder.categories[term.column]
        others = " or ".join(readable_category(other) for other in known if other != term.category)
        return f"{name}: 1 if {readable_category(term.category)}, 0 if {others}"
    if is_zero_or_one(evidence.development.features[term.column]):
        return f"{name}: 1 if yes, 0 if no"
    if term.column in evidence.clinical or name == term.column:
        return name
    return f"{name}: {term.column}"


def _nomogram(evidence: Evidence, model: FrozenModel, equation: Equation, link: Link) -> Picture:
    kind = evidence.outcome_kind
    categories = model.predictor.members[0].encoder.categories
    effects = {}
    for column in dict.fromkeys(term.column for term in equation.terms):
        terms = [term for term in equation.terms if term.column == column]
        values = evidence.development.features[column]
        title = evidence.name_of(column)
        if column in categories:
            weights = pd.Series({term.category: term.weight for term in terms})
            effect = weights.reindex(categories[column], fill_value=0.0)
            is_unknown = ~values.isin(categories[column])
        else:
            effect, multiple = _effects_of_a_number(terms[0], values)
            is_unknown = values.isna()
            if multiple != 1:
                title += f", in units of {in_full(multiple)}"
        if is_unknown.any():
            if_missing = float(sum(term.of(term.if_missing) for term in terms))
            effect = pd.concat([effect, pd.Series({_UNKNOWN: if_missing})])
        effects[title] = effect

    figure = nomogram_figure(
        Nomogram.of(equation.intercept, effects, link.predict),
        capital(kind.what_is_predicted),
        in_percent=REPORT_PARTS[kind.name].predictions_are_percentages,
    )
    caption = _PROSE.write("caption", evidence=evidence)
    return Picture.of("small_nomogram", "Nomogram of the small model", caption, figure, evidence.synthetic)


def _effects_of_a_number(term: EquationTerm, values: pd.Series) -> tuple[pd.Series, float]:
    """Give what the term adds at each mark of its scale, and the multiple in which the marks are written.

    A grade or a count is marked at its whole values. Any other scale has its limits and round numbers.
    """
    if is_zero_or_one(values):
        return pd.Series(term.of(np.array([0, 1])), ["no", "yes"]), 1
    if (values.dropna() % 1 == 0).all() and term.highest - term.lowest < _MOST_WHOLE_MARKS:
        marks = np.arange(np.floor(term.lowest), np.ceil(term.highest) + 1)
    else:
        room = _ROOM_AT_THE_ENDS * (term.highest - term.lowest)
        marks = round_marks(np.array([term.lowest + room, term.highest - room]))
        between = marks[(marks > term.lowest + room) & (marks < term.highest - room)]
        marks = np.array([term.lowest, *between, term.highest])
    lowest_plain, highest_plain = _STEPS_WRITTEN_PLAINLY
    multiple = 1 if lowest_plain <= term.step <= highest_plain else term.step
    return pd.Series(term.of(marks), marks / multiple), multiple
