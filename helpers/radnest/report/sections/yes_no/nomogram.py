"""A final model that is a stack, drawn as a nomogram, with the formula of each of its linear scores.

A stack's members are one pipeline for each score, and last the pipeline of its clinical predictors.
"""

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.errors import InputError
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.predictor import Predictor
from radnest.fitted.scorers import Linear
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.nomogram import nomogram_figure
from radnest.report.prose import Prose
from radnest.report.sections.terms import is_zero_or_one, stack_scores
from radnest.report.words import three_digits
from radnest.stats.nomogram import Nomogram, round_marks

_PROSE = Prose(__name__)
_TITLE = "Nomogram"


def nomogram(evidence: Evidence) -> Section | None:
    """Draw the nomogram if the final model is a stack, or say why it cannot be drawn."""
    if evidence.read("scores") is None:
        return None
    predictor = evidence.model.predictor
    scores = stack_scores(evidence, evidence.rows.index)
    try:
        chart = build_nomogram(predictor, scores, evidence.development.features)
    except InputError as error:
        return Section(_TITLE, [Paragraph(str(error))])

    caption = _PROSE.write("caption")
    figure = nomogram_figure(chart, f"Probability of “{evidence.outcome_kind.target}”")
    blocks: list[Block] = [Picture.of("nomogram", _TITLE, caption, figure, evidence.synthetic)]
    blocks += _table_of_formulas(predictor, list(scores))

    marks = []
    for name, scale in chart.scales.items():
        for mark, points in scale.items():
            marks.append((name, str(mark), points))
    numbers = pd.DataFrame(marks, columns=["predictor", "mark", "points"])
    return Section(_TITLE, blocks, {"nomogram": numbers})


def build_nomogram(predictor: Predictor, scores: pd.DataFrame, features: pd.DataFrame) -> Nomogram:
    """Give the nomogram whose probability is exactly the frozen model's.

    A term's effect on the log-odds is the calibration's slope × its member's weight × what it adds to that
    member's score. `scores` and `features` only say which values to mark on the scales.
    """
    slope = predictor.link.slope
    effects = {}
    for (name, values), weight in zip(scores.items(), predictor.weights, strict=False):
        marks = round_marks(values.to_numpy())
        effects[str(name)] = pd.Series(slope * weight * marks, marks)

    clinical = predictor.members[-1]
    clinical_weight = predictor.weights[-1]
    for name in clinical.encoder.columns:
        effects[name] = slope * clinical_weight * _effect_on_score(clinical, features[name])

    score_at_zero = clinical_weight * clinical.scorer.score(_all_terms_zero(clinical))
    intercept = predictor.link.linear_predictor(score_at_zero).item()
    return Nomogram.of(intercept, effects)


def _all_terms_zero(pipeline: Pipeline) -> np.ndarray:
    """Give the one encoded row from which every effect is measured."""
    return np.zeros((1, len(pipeline.encoder.terms)))


def _effect_on_score(clinical: Pipeline, values: pd.Series) -> pd.Series:
    """Give what a clinical predictor adds to the score, at each category or at some round values."""
    name = str(values.name)
    marks = clinical.encoder.categories.get(name)
    if not marks:
        finite = values[np.isfinite(values)].to_numpy(float)
        marks = list(round_marks(finite))
    a_row_a_mark = pd.DataFrame({name: marks}).reindex(columns=clinical.encoder.columns)
    # In a linear model, a SHAP value against a row of zeros is the predictor's own term.
    shap_values = clinical.shap_values(a_row_a_mark, background=_all_terms_zero(clinical))
    effect = pd.Series(shap_values[name].to_numpy(), marks)
    if is_zero_or_one(values):
        return effect.loc[[0, 1]].set_axis(["no", "yes"])
    return effect


def _table_of_formulas(predictor: Predictor, score_names: list[str]) -> list[Block]:
    """Give the weights of every score that is linear in z-scores, or no table if there is no such score."""
    lines = []
    for name, member in zip(score_names, predictor.members, strict=False):
        lines += _formula_lines(name, member)
    if not lines:
        return []
    table = ReportTable(
        "table_scores",
        "The features and weights of each score",
        pd.DataFrame(lines, columns=["Score", "Feature", "Column", "Weight", "Mean", "SD"]),
        _PROSE.write("formulas_note", after_combat=bool(predictor.sites)),
        grouped_by=("Score",),
        unshown=("Column",),
    )
    return [table]


def _formula_lines(score_name: str, member: Pipeline) -> list[tuple[str, ...]]:
    """Give a line for each of a score's terms, the weightiest first, and one for its intercept."""
    encoder = member.encoder
    scorer = member.scorer
    if not isinstance(scorer, Linear) or encoder.scaling != "z":
        return []
    lines: list[tuple[str, ...]] = []
    for place in np.argsort(-np.abs(scorer.coefficients), kind="stable"):
        column, level = encoder.terms[place]
        feature = readable_name(column)
        if level:
            feature += f": {level}"
        weight = three_digits(scorer.coefficients[place])
        mean = three_digits(encoder.centre[place])
        sd = three_digits(encoder.scale[place])
        lines.append((score_name, feature, column, weight, mean, sd))
    lines.append((score_name, "Intercept", "", three_digits(scorer.intercept), "", ""))
    return lines
